shader_type canvas_item;
// An outline, which lights up under its agent.

#include "shapes.gdshaderinc"

uniform float progress;

varying vec2 point;
varying float reached;

void vertex() {
	point = VERTEX;
	reached = mix(INSTANCE_CUSTOM.z, INSTANCE_CUSTOM.w, min(progress, 1.0));
}

void fragment() {
	float pixel = fwidth(point.x);
	float away = square(point, mix(0.3, 0.46, reached), mix(0.1, 0.16, reached));
	float inside = cover(away + 0.08, pixel);
	COLOR.a = cover(away, pixel) * mix(0.75, mix(0.08, 0.4, reached), inside);
}
