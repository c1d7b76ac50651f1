@tool
extends RefCounted
## Turns values into the numbers of an observation.


## Appends a value's numbers. Returns the name of a type in it that has none, or else "".
static func append(value: Variant, into: PackedFloat32Array) -> String:
	match typeof(value):
		TYPE_FLOAT, TYPE_INT, TYPE_BOOL:
			into.append(float(value))
		TYPE_VECTOR2, TYPE_VECTOR2I:
			into.append_array([value.x, value.y])
		TYPE_VECTOR3, TYPE_VECTOR3I:
			into.append_array([value.x, value.y, value.z])
		TYPE_VECTOR4, TYPE_VECTOR4I, TYPE_QUATERNION:
			into.append_array([value.x, value.y, value.z, value.w])
		TYPE_COLOR:
			into.append_array([value.r, value.g, value.b, value.a])
		TYPE_PACKED_FLOAT32_ARRAY:
			into.append_array(value)
		var type when type >= TYPE_ARRAY:
			for item: Variant in value:
				var refused := append(item, into)
				if refused:
					return refused
		var type:
			return type_string(type)
	return ""
