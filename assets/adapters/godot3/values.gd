# Predicates and conversions for values that come from the game, which may be of any type or already freed.
extends Reference


static func is_number(value) -> bool:
	return typeof(value) == TYPE_REAL or typeof(value) == TYPE_INT


# Returns a float for a number or a bool, and otherwise null.
static func to_number(value):
	return float(value) if is_number(value) or typeof(value) == TYPE_BOOL else null


# Returns a vector's length or a number's absolute value, and otherwise 0.
static func get_magnitude(value) -> float:
	if typeof(value) == TYPE_VECTOR2 or typeof(value) == TYPE_VECTOR3:
		return value.length()
	return abs(value) if is_number(value) else 0.0


static func is_finite(number: float) -> bool:
	return not is_nan(number) and not is_inf(number)


static func is_freed(value) -> bool:
	return typeof(value) == TYPE_OBJECT and not is_instance_valid(value)


static func is_node(value) -> bool:
	return is_instance_valid(value) and value is Node


# Returns the object's script, or null if it has none or the script is the adapter's.
static func get_game_script(object: Object) -> Script:
	var script: Script = object.get_script()
	return null if not script or script.resource_path.begins_with("res://tinker_adapter/") else script


# Replaces control characters with spaces, since `to_json` writes most of them as invalid JSON.
static func sanitize_text(text: String) -> String:
	for index in text.length():
		if text.ord_at(index) < 32:
			text[index] = " "
	return text
