// The distance from a rounded square about the origin. It is negative inside.
float square(vec2 point, float reach, float radius) {
	vec2 beyond = abs(point) - reach + radius;
	return length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - radius;
}

// How much of a pixel lies inside an edge that is this far away.
float cover(float away, float pixel) {
	return clamp(0.5 - away / pixel, 0.0, 1.0);
}
