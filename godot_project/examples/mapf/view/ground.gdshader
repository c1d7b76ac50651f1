shader_type canvas_item;
// Floor tiles, and walls that join their neighbours. The texture is white for a wall.

#include "shapes.gdshaderinc"

const vec3 GAP = vec3(0.07, 0.09, 0.14);
const vec3 TILE = vec3(0.1, 0.13, 0.21);
const vec3 WALL = vec3(0.26, 0.31, 0.44);

void fragment() {
	vec2 place = UV / TEXTURE_PIXEL_SIZE;
	vec2 point = fract(place) - 0.5;
	float pixel = fwidth(place.x);
	vec2 towards = sign(point) * TEXTURE_PIXEL_SIZE;
	float joined = max(
		texture(TEXTURE, UV + vec2(towards.x, 0.0)).r, texture(TEXTURE, UV + vec2(0.0, towards.y)).r
	);
	// Gaps and corners would shimmer on cells of a few pixels.
	float coarse = smoothstep(0.08, 0.16, pixel);
	float tile = max(cover(square(point, 0.475, 0.1), pixel), coarse);
	float wall = max(cover(square(point, 0.5, 0.26), pixel), max(joined, coarse));
	wall *= mix(1.0, 0.6, coarse);  // Or the agents, as small dots, are lost among them.
	COLOR = vec4(mix(mix(GAP, TILE, tile), WALL, wall * texture(TEXTURE, UV).r), 1.0);
}
