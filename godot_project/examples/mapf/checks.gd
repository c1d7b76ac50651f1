extends RefCounted
## Errors in what the scene was asked to play. Each function returns whether all is well.


## The prefix makes gdgym stop the game and show the text.
static func refuse(text: String) -> bool:
	push_error("gdgym: " + text)
	return false


static func param(name: String, value: Variant, fits: bool, wanted: String) -> bool:
	return fits or refuse('The parameter "%s" is %s, but must be %s.' % [name, value, wanted])
