# Lists what a snapshot mirrors of one object: its variables, some engine properties, its children and its signals.
extends Reference

const CodeScanner: GDScript = preload("code_scanner.gd")
const Values: GDScript = preload("values.gd")
const PROPERTIES_BY_CLASS: Dictionary = {
	"Node2D": ["rotation", "visible"],
	"Control": ["visible"],
	"Timer": ["wait_time"],
	"RigidBody2D": ["linear_velocity", "gravity_scale"],
	"RigidBody": ["linear_velocity", "gravity_scale"],
}
# A node of one of these classes is mirrored even with no script.
const STATEFUL_CLASSES: Array = [
	"Timer", "CollisionObject2D", "CollisionObject", "BaseButton", "Label", "RichTextLabel", "Popup"
]

var _game: Node
# By class and script: the `properties` to read, the `script_signals` and the `engine_signals`.
var _layouts: Dictionary = {}
# By node, for the current snapshot.
var _relevance: Dictionary = {}


func begin_snapshot(game: Node) -> void:
	_game = game
	_relevance.clear()


# Returns the object's values, by the suffix that reaches each.
func read_entries(object: Object) -> Dictionary:
	var entries: Dictionary = {}
	for property in _get_layout(object).properties:
		entries["." + property] = object.get(property)
	if not object is Node:
		return entries
	if object is Node2D and object.is_inside_tree():
		entries[".global_position"] = object.global_position
	elif object is Spatial and object.is_inside_tree():
		entries[".global_transform.origin"] = object.global_transform.origin
	for child in object.get_children():
		if _is_relevant(child):
			entries['.get_node("%s")' % child.name.c_escape()] = child
	return entries


# Returns the suffix of each signal that could be a hook.
func list_signals(object: Object) -> Array:
	var layout: Dictionary = _get_layout(object)
	var keys: Array = [".ready"] if object is Node and object.filename and object != _game else []
	for signal_name in layout.script_signals:
		keys.append("." + signal_name)
	for signal_name in layout.engine_signals:
		for connection in object.get_signal_connection_list(signal_name):
			if _is_game_connection(connection):
				keys.append("." + signal_name)
				break
	return keys


func _is_game_connection(connection: Dictionary) -> bool:
	if connection.flags & CONNECT_PERSIST or connection.method == "queue_free":
		return true
	var target: Object = connection.target
	return Values.get_game_script(target) != null and not ClassDB.class_has_method(target.get_class(), connection.method)


# Returns false for a node that is auto-named or only decorative.
func _is_relevant(node: Node) -> bool:
	if not _relevance.has(node):
		_relevance[node] = not "@" in node.name and (_has_own_state(node) or _has_relevant_child(node))
	return _relevance[node]


func _has_own_state(node: Node) -> bool:
	if node.filename or _get_layout(node).is_stateful:
		return true
	# The scene's script may move, show or hide its children.
	if node.get_parent() == _game and (node is CanvasItem or node is Spatial):
		return true
	return not list_signals(node).empty()


func _has_relevant_child(node: Node) -> bool:
	for child in node.get_children():
		if _is_relevant(child):
			return true
	return false


func _get_layout(object: Object) -> Dictionary:
	var script: Script = Values.get_game_script(object)
	var key: Array = [object.get_class(), script]
	if not _layouts.has(key):
		_layouts[key] = _create_layout(object, script)
	return _layouts[key]


func _create_layout(object: Object, script: Script) -> Dictionary:
	var layout: Dictionary = {"properties": [], "script_signals": [], "engine_signals": [], "is_stateful": script != null}
	if script:
		var impure_variables: Array = _list_impure_variables(script)
		for property in script.get_script_property_list():
			if not property.name in impure_variables:
				layout.properties.append(property.name)
		for signal_info in script.get_script_signal_list():
			layout.script_signals.append(signal_info.name)
	for engine_class in PROPERTIES_BY_CLASS:
		if object.is_class(engine_class):
			layout.properties += PROPERTIES_BY_CLASS[engine_class]
	for engine_class in STATEFUL_CLASSES:
		layout.is_stateful = layout.is_stateful or object.is_class(engine_class)
	for signal_info in ClassDB.class_get_signal_list(object.get_class()):
		layout.engine_signals.append(signal_info.name)
	return layout


# Returns the variables whose getters might have side effects.
func _list_impure_variables(script: Script) -> Array:
	var variables: Array = _list_impure_variables(script.get_base_script()) if script.get_base_script() else []
	return variables + CodeScanner.list_impure_variables(script.source_code)
