@tool
extends RefCounted
## Numbers as people read them.


## 1234567 as "1,234,567".
static func count(value: float) -> String:
	var text := str(absi(roundi(value)))
	for place in range(text.length() - 3, 0, -3):
		text = text.insert(place, ",")
	return "-" + text if roundi(value) < 0 else text


## About three digits, with a dash for null.
static func number(value: Variant) -> String:
	if value == null:
		return "–"
	if absf(value) >= 100.0 or value == 0.0:
		return count(value)
	return String.num(value, 2 - floori(log(absf(value)) / log(10.0))).trim_suffix(".0")


## 1500000 as "1.5M".
static func short(value: float) -> String:
	if absf(value) >= 1e6:
		return number(value / 1e6) + "M"
	return number(value / 1e3) + "k" if absf(value) >= 1e3 else number(value)


## 75 as "1:15", and 3675 as "1:01:15".
static func duration(seconds: float) -> String:
	var whole := ceili(seconds)
	@warning_ignore("integer_division")
	var parts := [whole / 3600, whole / 60 % 60, whole % 60]
	return "%d:%02d:%02d" % parts if parts[0] else "%d:%02d" % parts.slice(1)
