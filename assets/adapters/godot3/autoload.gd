# Resets one autoload in place. Its node cannot be replaced, since compiled scripts refer to that very object.
extends Reference

const PROCESS_SETTERS: Array = [
	"set_process",
	"set_physics_process",
	"set_process_internal",
	"set_physics_process_internal",
	"set_process_input",
	"set_process_unhandled_input",
	"set_process_unhandled_key_input",
]

var node: Node
# The autoload's PackedScene or Script.
var source: Resource
# The expression that reaches the node.
var expression: String

var _name: String
# The stored properties of a new node of the same class.
var _default_values: Dictionary = {}


func _init(autoload_node: Node) -> void:
	node = autoload_node
	_name = node.name
	var setting: String = ProjectSettings.get_setting("autoload/" + _name)
	source = load(setting.trim_prefix("*"))
	expression = _name if setting.begins_with("*") else 'game.get_node("/root/%s")' % _name
	var default_node: Node = ClassDB.instance(node.get_class())
	for property in default_node.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
			_default_values[property.name] = default_node.get(property.name)
	default_node.free()


# Call this while the node has its script, which declares some of the signals.
func disconnect_own_signals() -> void:
	if not is_instance_valid(node):
		return
	for signal_info in node.get_signal_list():
		for connection in node.get_signal_connection_list(signal_info.name):
			# The engine disconnects its own listeners when the node leaves the tree.
			if not _is_engine_connection(connection):
				node.disconnect(signal_info.name, connection.target, connection.method)


# Takes the node out of the tree and makes it equal to a new node of its class. Returns false if the game freed it.
func clear_node() -> bool:
	if not is_instance_valid(node) or node.is_queued_for_deletion():
		return false
	node.set_script(null)
	if node.get_parent():
		node.get_parent().remove_child(node)
	for child in node.get_children():
		child.free()
	for connection in node.get_incoming_connections():
		# The engine manages the connections to its own methods, such as a Sprite's to its texture.
		if not node.has_method(connection.method_name):
			connection.source.disconnect(connection.signal_name, node, connection.method_name)
	for setter in PROCESS_SETTERS:
		node.call(setter, false)
	for group in node.get_groups():
		node.remove_from_group(group)
	for key in node.get_meta_list():
		node.set_meta(key, null)
	for property in _default_values:
		if hash(node.get(property)) != hash(_default_values[property]):
			node.set(property, _default_values[property])
	node.name = _name
	node.set_block_signals(false)
	node.request_ready()
	return true


# Gives the cleared node its script, inspector values, children, groups and connections.
func rebuild_node() -> void:
	if source is Script:
		node.set_script(source)
		return
	var template: Node = source.instance()
	_apply_root_state(source.get_state())
	for child in template.get_children():
		# The template's `_init` added this child, and the node's `_init` has added its own.
		if not child.owner:
			child.free()
	for signal_info in template.get_signal_list():
		for connection in template.get_signal_connection_list(signal_info.name):
			if connection.flags & CONNECT_PERSIST:
				var target: Object = node if connection.target == template else connection.target
				template.disconnect(signal_info.name, connection.target, connection.method)
				node.connect(signal_info.name, target, connection.method, connection.binds, connection.flags)
	template.replace_by(node)
	template.free()


func _apply_root_state(state: SceneState) -> void:
	var base_scene: PackedScene = state.get_node_instance(0)
	if base_scene:
		_apply_root_state(base_scene.get_state())
	for index in state.get_node_property_count(0):
		node.set(state.get_node_property_name(0, index), state.get_node_property_value(0, index))
	for group in state.get_node_groups(0):
		node.add_to_group(group, true)


func _is_engine_connection(connection: Dictionary) -> bool:
	if connection.flags & CONNECT_PERSIST or connection.target is GDScriptFunctionState:
		return false
	var method: String = connection.method
	return method.begins_with("_") and ClassDB.class_has_method(connection.target.get_class(), method)
