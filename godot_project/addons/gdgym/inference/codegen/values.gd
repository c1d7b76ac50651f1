@tool
extends RefCounted
## Where the elements of a tensor are: in a constant, or somewhere in the generated function.
##
## A computed tensor starts in whichever form suited its kernel. The program adds other forms as
## readers ask for them, and nothing is ever changed once it is written.

## The largest integer up to which 32-bit floats hold every integer.
const MAX_EXACT: int = 1 << 24

var size: int
## How many groups of four the elements make. The spare lanes of the last may hold anything.
var quad_count: int

var is_constant: bool = false
## The elements of a constant.
var numbers: PackedFloat32Array
## The exact elements of an integer constant.
var integers: PackedInt64Array
## Whether [member numbers] lost digits of [member integers], and so must not be computed with.
var is_rounded: bool = false

## Unrolled: a float expression for each element.
var lanes: PackedStringArray
## Unrolled: a Vector4 variable for each group of four.
var quads: PackedStringArray
## Looped: the name of a PackedFloat32Array.
var floats: String
## Looped: the name of a PackedVector4Array.
var vectors: String

## Not written yet, so that a reader can fuse with it: a Vector4 expression for each group of four.
var pending_quads: PackedStringArray
## Likewise for a loop: statements and, last, the Vector4 expression for group [code]i[/code].
var pending_loop: PackedStringArray
## Likewise for a convolution: an object whose [code]write(program)[/code] names the floats.
var pending_layer: RefCounted
## Whether a reader has already fused with the pending form.
var is_fused: bool = false


func _init(element_count: int) -> void:
	size = element_count
	quad_count = (element_count + 3) >> 2
