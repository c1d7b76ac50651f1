shader_type canvas_item;
// One step of a trail, from x = 0 to x = 1. Its place in the ring of pieces gives its age.

#include "shapes.gdshaderinc"

const float HALF_WIDTH = 0.13;

uniform float progress;
uniform int pieces;
uniform int newest;

varying float across;
varying float age;

void vertex() {
	// Set back, so that the pieces meet at a corner without a notch.
	VERTEX.x += 0.5 - HALF_WIDTH;
	across = VERTEX.y;
	age = float((newest + pieces - int(INSTANCE_CUSTOM.x)) % pieces) + progress - VERTEX.x;
}

void fragment() {
	float left = max(1.0 - age / float(pieces - 1), 0.0);
	COLOR.a = step(0.0, age) * 0.55 * left * cover(abs(across) - HALF_WIDTH, fwidth(across));
}
