shader_type canvas_item;
// A disc with eyes, on its way to its place. The custom data starts with its move.

#include "shapes.gdshaderinc"

const vec3 PUPIL = vec3(0.08, 0.11, 0.17);

uniform float progress;

varying vec2 point;
varying vec2 gaze;

void vertex() {
	point = VERTEX;
	gaze = INSTANCE_CUSTOM.xy * clamp(2.0 - progress, 0.0, 1.0);
	VERTEX -= INSTANCE_CUSTOM.xy * max(1.0 - progress, 0.0);
}

void fragment() {
	float pixel = fwidth(point.x);
	// From afar an agent is a plain dot, and a little bigger.
	float near = 1.0 - smoothstep(0.06, 0.1, pixel);
	vec2 face = point - 0.08 * gaze + vec2(0.0, 0.04);
	vec2 eye = face - vec2(face.x < 0.0 ? -0.135 : 0.135, 0.0);
	COLOR.rgb = mix(COLOR.rgb, vec3(1.0), near * cover(length(eye) - 0.115, pixel));
	COLOR.rgb = mix(COLOR.rgb, PUPIL, near * cover(length(eye - 0.045 * gaze) - 0.062, pixel));
	COLOR.a = cover(length(point) - mix(0.47, 0.38, near), pixel);
}
