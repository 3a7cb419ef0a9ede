# The keyboard and the mouse that the game sees. It sends the events that real devices would.
#
# Pointer units are the root viewport's own coordinates, so they do not depend on the size of the OS window.
extends Reference

const MOUSE_BUTTONS: Dictionary = {"mouse1": BUTTON_LEFT, "mouse2": BUTTON_RIGHT, "mouse3": BUTTON_MIDDLE}
const RAW_KEY_PREFIX: String = "key:"
const PHYSICAL_CODE: String = "physical_scancode"

var window_size: Vector2
var pointer: Vector2 = Vector2.ZERO
var dropped_count: int = 0
var is_sending: bool = false

var _playout: Object
var _root: Viewport
# Godot 3.4 and later buffer events until the platform flushes them, which the headless build never does.
var _needs_flush: bool = Input.has_method("flush_buffered_events")
var _bindings_by_key: Dictionary = {}
# Keys that resolve to the same physical button share a binding.
var _bindings_by_button: Dictionary = {}
var _control_bindings: Array = []
var _bindings_by_mask: Dictionary = {}
var _held_bindings: Array = []
# If not 0, the device id of every event.
var _device_override: int = 0
var _mouse_button_mask: int = 0


class Binding:
	extends Reference
	var press_event: InputEvent
	var release_event: InputEvent
	# The method of Input that reports the press, and its argument.
	var query_method: String
	var query_argument
	var is_held: bool = false


func _init(playout: Object) -> void:
	_playout = playout
	_root = playout.tree.root
	window_size = _root.get_visible_rect().size


# Resolves each control's key. Call it at tick 0, since a game may add its actions while it loads.
func bind_controls() -> void:
	window_size = _root.get_visible_rect().size
	for control in _playout.setup.controls:
		_control_bindings.append(_get_binding(_playout.setup["keys"][control]))


# Holds exactly the controls whose bits are set in `mask`.
func set_controls(mask: int) -> void:
	if not mask in _bindings_by_mask:
		_bindings_by_mask[mask] = []
		for index in _control_bindings.size():
			if mask >> index & 1 and _control_bindings[index]:
				_bindings_by_mask[mask].append(_control_bindings[index])
	_hold_bindings(_bindings_by_mask[mask])


# Holds exactly `keys`.
func set_keys(keys: Array) -> void:
	var bindings: Array = []
	for key in keys:
		var binding: Binding = _get_binding(key)
		if binding:
			bindings.append(binding)
	_hold_bindings(bindings)


func move_pointer(position: Vector2) -> void:
	# The difference is NaN for a component that is NaN or infinite.
	if position == pointer or position - position != Vector2.ZERO:
		return
	var event: InputEventMouseMotion = InputEventMouseMotion.new()
	event.relative = get_os_window_transform().basis_xform(position - pointer)
	event.device = _device_override
	pointer = position
	_send_event(event)


# Gives every later event this device id. No key may be held.
func override_device(device_id: int) -> void:
	_device_override = device_id
	_bindings_by_key.clear()
	_bindings_by_button.clear()


# Returns whether this device holds the key or the mouse button of `event`.
func is_button_held(event: InputEvent) -> bool:
	var property: String = "scancode" if event is InputEventKey else "button_index"
	for binding in _held_bindings:
		if binding.press_event.get(property) == event.get(property):
			return true
	return false


# Moves the engine's pointer to the origin, from wherever the real mouse or the last playout has left it.
func reset_pointer() -> void:
	pointer = Vector2.ZERO
	_send_event(InputEventMouseMotion.new())


# Call this once the game has been unloaded, so that the game does not react.
func release_keys() -> void:
	_hold_bindings([])


# Returns the transform from pointer units to the OS window's pixels.
func get_os_window_transform() -> Transform2D:
	var viewport_size: Vector2 = _root.get_visible_rect().size
	var scale: Vector2 = OS.window_size / viewport_size
	if ProjectSettings.get_setting("display/window/stretch/aspect") != "ignore":
		scale = Vector2.ONE * min(scale.x, scale.y)
	var margin: Vector2 = ((OS.window_size - viewport_size * scale) / 2.0).round()
	return Transform2D(Vector2(scale.x, 0.0), Vector2(0.0, scale.y), margin)


func _hold_bindings(bindings: Array) -> void:
	for binding in _held_bindings:
		if binding.is_held and not binding in bindings:
			binding.is_held = false
			_send_event(binding.release_event)
	_held_bindings = bindings
	for binding in bindings:
		if not binding.is_held:
			binding.is_held = true
			_send_event(binding.press_event)
			if not Input.call(binding.query_method, binding.query_argument):
				dropped_count += 1


func _send_event(event: InputEvent) -> void:
	if event is InputEventMouse:
		event = _complete_mouse_event(event.duplicate())
	is_sending = true
	Input.parse_input_event(event)
	if _needs_flush:
		Input.call("flush_buffered_events")
	is_sending = false


func _complete_mouse_event(event: InputEventMouse) -> InputEventMouse:
	if event is InputEventMouseButton:
		var bit: int = 1 << (event.button_index - 1)
		_mouse_button_mask = _mouse_button_mask | bit if event.pressed else _mouse_button_mask & ~bit
	event.button_mask = _mouse_button_mask
	event.position = get_os_window_transform().xform(pointer)
	event.global_position = event.position
	return event


# Returns null, and faults the playout, if `key` is unknown.
func _get_binding(key: String) -> Binding:
	if _bindings_by_key.has(key):
		return _bindings_by_key[key]
	var event: InputEvent = _create_event(key)
	if not event:
		var expected: String = "a Godot key" if key.begins_with(RAW_KEY_PREFIX) else "an action in the game's input map"
		_playout.fail("`%s` is not %s" % [key, expected])
		return null
	var query: Array = ["is_action_pressed", key]
	var button: String = key
	if event is InputEventKey:
		button = "%s%d" % [RAW_KEY_PREFIX, event.get_scancode_with_modifiers()]
		query = query if InputMap.has_action(key) else ["is_key_pressed", event.scancode]
	elif event is InputEventMouseButton:
		button = "mouse:%d" % event.button_index
		query = query if InputMap.has_action(key) else ["is_mouse_button_pressed", event.button_index]
	if not _bindings_by_button.has(button):
		_bindings_by_button[button] = _create_binding(event, query)
	_bindings_by_key[key] = _bindings_by_button[button]
	return _bindings_by_key[key]


func _create_binding(event: InputEvent, query: Array) -> Binding:
	var binding: Binding = Binding.new()
	event.device = _device_override if _device_override else int(max(event.device, 0))
	binding.press_event = event
	binding.press_event.pressed = true
	binding.release_event = event.duplicate()
	binding.release_event.pressed = false
	binding.query_method = query[0]
	binding.query_argument = query[1]
	return binding


func _create_event(key: String) -> InputEvent:
	var event: InputEvent = null
	if InputMap.has_action(key):
		event = _create_action_event(key)
	elif MOUSE_BUTTONS.has(key):
		event = InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTONS[key]
	elif key.begins_with(RAW_KEY_PREFIX) and OS.find_scancode_from_string(key.trim_prefix(RAW_KEY_PREFIX)):
		event = InputEventKey.new()
		event.scancode = OS.find_scancode_from_string(key.trim_prefix(RAW_KEY_PREFIX))
	if event is InputEventKey:
		_complete_key_event(event)
	return event


# Copies the action's first key or mouse button, so that a game which polls that button sees it too.
func _create_action_event(action: String) -> InputEvent:
	for mapped_event in InputMap.get_action_list(action):
		# Before Godot 3.4, a mapping to a physical key loads with no scancode.
		var is_key: bool = mapped_event is InputEventKey and (mapped_event.scancode or mapped_event.get(PHYSICAL_CODE))
		if is_key or mapped_event is InputEventMouseButton:
			return mapped_event.duplicate()
	var event: InputEventAction = InputEventAction.new()
	event.action = action
	event.strength = 1.0
	return event


func _complete_key_event(event: InputEventKey) -> void:
	event.echo = false
	if not event.scancode:
		event.scancode = event.get(PHYSICAL_CODE)
	elif not event.get(PHYSICAL_CODE):
		event.set(PHYSICAL_CODE, event.scancode)
	if event.scancode >= KEY_SPACE and event.scancode <= KEY_ASCIITILDE:
		event.unicode = ord(char(event.scancode).to_lower())
