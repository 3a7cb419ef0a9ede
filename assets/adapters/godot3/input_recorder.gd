# Records a person's input as rows, and plays those rows, so that a replay of them is the same game.
#
# Real events arrive before a frame's physics steps, and rows apply after them. So the game must not see the real
# events: they are marked as handled, their effect on Input is undone, and the input map is bound to another device.
extends Reference

const InputDevice: GDScript = preload("input_device.gd")
const ROW_DEVICE_ID: int = 100
const UNDO_DEVICE_ID: int = 101

var next_tick: int = 0

var _playout: Object
var _input: Reference
# The keys that each physical button holds down.
var _keys_by_button: Dictionary = {}
# Keys that went down since the last row. A tap that is shorter than a tick is held for one tick.
var _tapped_keys: Array = []
var _pointer: Vector2
var _last_keys: Array = []


func _init(playout: Object) -> void:
	_playout = playout
	_input = playout.input
	_pointer = _input.pointer
	_input.override_device(ROW_DEVICE_ID)
	_rebind_input_map()


func intercept_event(event: InputEvent) -> void:
	if _input.is_sending or event is InputEventAction:
		return
	if event.device != UNDO_DEVICE_ID and not event.is_echo():
		_record_event(event)
		_undo_event(event)
	_playout.tree.set_input_as_handled()


func apply_input(tick: int) -> void:
	next_tick = tick + 1
	_rebind_input_map()
	var keys: Array = []
	for button_keys in _keys_by_button.values() + [_tapped_keys]:
		for key in button_keys:
			if not key in keys:
				keys.append(key)
	_tapped_keys = []
	if keys == _last_keys and _pointer == _input.pointer:
		return
	var row: Dictionary = {"tick": tick, "keys": keys}
	if _pointer != _input.pointer:
		row.pointer = [_pointer.x, _pointer.y]
	_playout.session.connection.send({"input": row})
	_last_keys = keys
	_input.move_pointer(_pointer)
	_input.set_keys(keys)


func close() -> void:
	_keys_by_button.clear()


func _rebind_input_map() -> void:
	for action in InputMap.get_actions():
		for event in InputMap.get_action_list(action):
			event.device = ROW_DEVICE_ID


func _record_event(event: InputEvent) -> void:
	var button: Array = [event.get_class(), event.get("scancode"), event.get("button_index"), event.get("axis")]
	var keys: Array = _name_keys(event)
	if keys:
		_keys_by_button[button] = keys
		_tapped_keys += keys
	else:
		_keys_by_button.erase(button)
	if event is InputEventMouse:
		_pointer = _input.get_os_window_transform().affine_inverse().xform(event.position).round()


# Returns the keys that `event` holds down: a control's action if it matches one, and otherwise its own button.
func _name_keys(event: InputEvent) -> Array:
	var probe: InputEvent = event.duplicate()
	probe.device = ROW_DEVICE_ID
	for key in _playout.setup["keys"].values():
		if InputMap.has_action(key) and probe.is_action_pressed(key):
			return [key]
	if event is InputEventKey and event.pressed:
		var key_name: String = OS.get_scancode_string(event.scancode)
		return [InputDevice.RAW_KEY_PREFIX + key_name] if OS.find_scancode_from_string(key_name) else []
	for key in InputDevice.MOUSE_BUTTONS:
		if event is InputEventMouseButton and event.pressed and event.button_index == InputDevice.MOUSE_BUTTONS[key]:
			return [key]
	var actions: Array = []
	for action in InputMap.get_actions():
		if probe.is_action_pressed(action):
			actions.append(action)
	return actions


func _undo_event(event: InputEvent) -> void:
	if not (event is InputEventKey or event is InputEventMouse):
		return
	var undo_event: InputEvent = event.duplicate()
	undo_event.device = UNDO_DEVICE_ID
	if not event is InputEventMouseMotion:
		undo_event.pressed = _input.is_button_held(event)
	if event is InputEventMouse:
		undo_event.position = _input.get_os_window_transform().xform(_input.pointer)
		undo_event.global_position = undo_event.position
	Input.parse_input_event(undo_event)
