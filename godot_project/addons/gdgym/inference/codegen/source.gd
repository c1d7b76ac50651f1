@tool
extends RefCounted
## The text of one generated class, which has one function and some typed members.
##
## Only fixed templates, counters and checked sizes go into the text. Numbers from the file are
## put into members after compiling, and its names are never used.

const Guard := preload("../guard.gd")

# A project may turn any warning into an error, and that holds for generated scripts too.
const _HEADER: String = """@tool
extends RefCounted
@warning_ignore_start("unused_variable", "unused_parameter", "return_value_discarded")
"""

## The length of the text so far, which is what compiling it costs.
var length: int = 0

var _members: PackedStringArray = []
var _body: PackedStringArray = []
var _name_count: int = 0


## A name that nothing else in the class has.
func fresh_name() -> String:
	_name_count += 1
	return "v%d" % _name_count


## Declares a member and returns its name.
func member(type: Variant.Type) -> String:
	var name: String = fresh_name()
	_members.append("var %s: %s" % [name, type_string(type)])
	length += _members[-1].length()
	return name


## Adds a statement to the function.
func line(statement: String) -> void:
	_body.append(statement)
	length += statement.length()


## Adds a local variable that holds [param expression], and returns its name.
func local(type: Variant.Type, expression: String) -> String:
	var name: String = fresh_name()
	line("var %s: %s = %s" % [name, type_string(type), expression])
	return name


## Adds a packed array of [param size] zeros, and returns its name.
func array(type: Variant.Type, size: int) -> String:
	var name: String = local(type, type_string(type) + "()")
	line("%s.resize(%d)" % [name, size])
	return name


## Compiles the class, or returns null. [param signature] is what follows [code]func[/code].
func compile(signature: String, guard: Guard) -> GDScript:
	var generated: GDScript = GDScript.new()
	var parts: Array = [_HEADER, "\n".join(_members), signature, "\n\t".join(_body)]
	generated.source_code = "%s%s\nfunc %s:\n\t%s\n" % parts
	if generated.reload() != OK:
		guard.refuse("the code generated for it does not compile", "Report this as a bug in gdgym")
		return null
	return generated
