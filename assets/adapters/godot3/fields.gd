# Reads the manifest's fields, and keeps each one's last value for when its owner has gone.
#
# A field of a node is read as that node leaves the tree. A field of anything else is polled. An expression that is not
# a path may raise an error while the game is incomplete, so it is not polled.
extends Reference

const InstanceCounter: GDScript = preload("instance_counter.gd")
const Values: GDScript = preload("values.gd")
# How often a field's owner is looked up again, in case the path leads to another node.
const REFRESH_INTERVAL_TICKS: int = 120

var needs_polling: bool = false
var has_reset_field: bool = false

var _playout: Object
var _readers: Array = []
# By index, for each field that is a path.
var _owner_readers: Dictionary = {}
var _polled_indices: Array = []
var _last_values: Array = []
var _reset_index: int = -1
var _reset_start_value = null
var _reset_previous_value = null
var _has_reset: bool = false


func _init(playout: Object) -> void:
	_playout = playout
	for field in playout.setup.fields:
		_last_values.append(0.0)
		if field.path.begins_with("res://"):
			_readers.append(InstanceCounter.new(playout.node_index, field.path))
			continue
		if playout.compiler.is_path(field.path):
			_owner_readers[_readers.size()] = playout.compiler.compile_expression(field.path, "game", -1)
		_readers.append(playout.compiler.compile_expression(field.path))
	has_reset_field = playout.setup.get("reset_field") != null
	if has_reset_field:
		_reset_index = int(playout.setup.reset_field)


# Returns the field's value, of any type, or null.
func read_value(index: int):
	if not _playout.game and not _owner_readers.has(index):
		return null
	var value = _readers[index].evaluate(_playout.game)
	var number = Values.to_number(value)
	if number != null:
		_last_values[index] = number
	return value


func read_all_values() -> void:
	for index in _owner_readers.keys() if _playout.is_in_menu else range(_readers.size()):
		read_value(index)


# Returns the outcome's `initial`.
func describe_values() -> String:
	var texts: PoolStringArray = PoolStringArray()
	for index in _owner_readers:
		var value = read_value(index)
		texts.append(str(value) if typeof(value) <= TYPE_VECTOR3 else "")
	return Values.sanitize_text(texts.join(","))


func poll_values(tick: int) -> void:
	var indices: Array = _owner_readers.keys() if tick % REFRESH_INTERVAL_TICKS == 0 else _polled_indices
	_polled_indices = []
	for index in indices:
		read_value(index)
		var owner = _find_owner(index)
		if not Values.is_node(owner) or not owner.is_inside_tree():
			_polled_indices.append(index)
		elif owner != _playout.game and not owner.is_connected("tree_exiting", self, "_on_owner_exiting"):
			owner.connect("tree_exiting", self, "_on_owner_exiting")
	needs_polling = not _polled_indices.empty()


# Ends the playout if the reset field has fallen to its value at tick 0.
func check_reset() -> void:
	var value = Values.to_number(read_value(_reset_index))
	if value == null:
		return
	if _reset_start_value == null:
		_reset_start_value = value
	elif value <= _reset_start_value and _reset_previous_value > _reset_start_value:
		_has_reset = true
		_playout.end_by_reset()
		return
	_reset_previous_value = value


# Returns the outcome's `fields`, with null for a number that is not finite.
func read_final_values() -> Array:
	read_all_values()
	if _has_reset:
		_last_values[_reset_index] = _reset_previous_value
	var values: Array = []
	for value in _last_values:
		values.append(value if Values.is_finite(value) else null)
	return values


# Returns what holds the field. The owner of a vector's component is the owner of that vector.
func _find_owner(index: int):
	var owner = _owner_readers[index].evaluate(_playout.game)
	for step_offset in [-2, -3]:
		if typeof(owner) < TYPE_VECTOR2 or typeof(owner) > TYPE_COLOR:
			break
		var path: String = _playout.setup.fields[index].path
		_owner_readers[index] = _playout.compiler.compile_expression(path, "game", step_offset)
		owner = _owner_readers[index].evaluate(_playout.game)
	return owner


func _on_owner_exiting() -> void:
	_polled_indices = _owner_readers.keys()
	needs_polling = true
	for index in _polled_indices:
		read_value(index)
