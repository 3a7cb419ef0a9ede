# Mirrors the game's objects, breadth first, and sends what has changed since the last snapshot.
#
# An Object keeps its id. An array or a dictionary has no identity in GDScript, so its id is that of its owner and key.
extends Reference

const ObjectInspector: GDScript = preload("object_inspector.gd")
const ScreenReader: GDScript = preload("screen_reader.gd")
const Values: GDScript = preload("values.gd")
const MAX_OBJECT_COUNT: int = 1500
const MAX_ELEMENT_COUNT: int = 16
const MAX_NESTED_LIST_COUNT: int = 3
const MAX_DICTIONARY_KEY_COUNT: int = 64
const MAX_TEXT_BYTES: int = 40
const VECTOR_AXES: Dictionary = {TYPE_VECTOR2: ["x", "y"], TYPE_VECTOR3: ["x", "y", "z"]}

var _playout: Object
var _inspector: Reference = ObjectInspector.new()
var _due_ticks: Array
var _ids: Dictionary = {}
# By id: each object's entries, as Tinker last received them.
var _sent_entries: Dictionary = {}
# The files that have had a list on the root.
var _listed_paths: Dictionary = {}
# The value for a signal. Dictionaries compare by identity, so there is only one.
var _signal_marker: Dictionary = {}
# The id and the value of each object in the current snapshot.
var _queue: Array = []
var _queued_ids: Dictionary = {}


func _init(playout: Object) -> void:
	_playout = playout
	_due_ticks = playout.request.snapshot_ticks.duplicate()


func send_if_due(tick: int) -> void:
	if not _due_ticks or _due_ticks[0] > tick:
		return
	while _due_ticks and _due_ticks[0] <= tick:
		_due_ticks.pop_front()
	var nodes: Array = []
	_list_descendants(_playout.tree.root, nodes)
	var snapshot: Dictionary = ScreenReader.read_screen(nodes, _playout.game)
	snapshot.tick = tick
	snapshot.changes = _collect_changes(nodes)
	snapshot["keys"] = InputMap.get_actions()
	_playout.session.connection.send({"snapshot": snapshot})


func get_object_id(object: Object) -> int:
	return _get_id(object.get_instance_id())


func _get_id(identity) -> int:
	if not _ids.has(identity):
		_ids[identity] = _ids.size() + 1
	return _ids[identity]


func _list_descendants(node: Node, nodes: Array) -> void:
	for child in node.get_children():
		nodes.append(child)
		_list_descendants(child, nodes)


func _collect_changes(nodes: Array) -> Array:
	var changes: Array = []
	_inspector.begin_snapshot(_playout.game)
	_append_changes(0, _read_root(nodes), [], changes)
	var index: int = 0
	while index < _queue.size():
		var value = _queue[index][1]
		var signal_keys: Array = _inspector.list_signals(value) if value is Object else []
		_append_changes(_queue[index][0], _read_entries(value), signal_keys, changes)
		index += 1
	_queue.clear()
	_queued_ids.clear()
	return changes


func _read_root(nodes: Array) -> Dictionary:
	var entries: Dictionary = {"game": _playout.game, "game.get_tree().paused": _playout.tree.paused}
	var autoloads: Dictionary = _playout.session.loader.get_autoloads()
	for expression in autoloads:
		entries[expression] = autoloads[expression]
	var excluded_nodes: Array = entries.values()
	var lists: Dictionary = {}
	for node in nodes:
		var script: Script = Values.get_game_script(node)
		var script_path: String = script.resource_path if script and script.resource_path.ends_with(".gd") else ""
		var path: String = node.filename if node.filename else script_path
		if not path or node in excluded_nodes:
			continue
		if not lists.has(path):
			lists[path] = []
		lists[path].append(node)
		if node.filename or lists[path].size() > 1 or "@" in node.name:
			_listed_paths[path] = true
	for path in _listed_paths:
		entries[path] = lists.get(path, [])
	return entries


func _read_entries(value) -> Dictionary:
	if value is Object:
		return _inspector.read_entries(value)
	if typeof(value) in VECTOR_AXES:
		# A vector in a list is an object of its own, with `.x` and `.y` as its keys.
		return {"": value}
	return _read_dictionary(value) if value is Dictionary else _read_list(value)


func _read_list(list) -> Dictionary:
	var entries: Dictionary = {"#": list.size()}
	var is_nested: bool = list.size() > 0 and typeof(list[0]) >= TYPE_ARRAY
	for index in int(min(list.size(), MAX_NESTED_LIST_COUNT if is_nested else MAX_ELEMENT_COUNT)):
		entries[index] = list[index]
	return entries


func _read_dictionary(dictionary: Dictionary) -> Dictionary:
	var entries: Dictionary = {}
	for key in dictionary:
		if entries.size() == MAX_DICTIONARY_KEY_COUNT:
			break
		if typeof(key) == TYPE_INT:
			entries["[%d]" % key] = dictionary[key]
		elif typeof(key) == TYPE_STRING and key.length() <= MAX_TEXT_BYTES and key == Values.sanitize_text(key):
			entries['["%s"]' % key.c_escape()] = dictionary[key]
	return entries


func _append_changes(id: int, raw_entries: Dictionary, signal_keys: Array, changes: Array) -> void:
	var entries: Dictionary = {}
	for key in signal_keys:
		entries[key] = _signal_marker
	for key in raw_entries:
		var value = raw_entries[key]
		if key is String and typeof(value) in VECTOR_AXES:
			for axis in VECTOR_AXES[typeof(value)]:
				if Values.is_finite(value[axis]):
					entries["%s.%s" % [key, axis]] = value[axis]
			continue
		var encoded = _encode_value(value, id, key)
		if encoded != null:
			entries[key] = encoded
	var sent: Dictionary = _sent_entries.get(id, {})
	for key in entries:
		if typeof(sent.get(key)) != typeof(entries[key]) or sent[key] != entries[key]:
			changes.append([id, key, entries[key]])
	for key in sent:
		if not entries.has(key):
			changes.append([id, key, null])
	_sent_entries[id] = entries


# Returns the wire form of `value`, or null if it is not mirrored.
func _encode_value(value, owner_id: int, key):
	var type: int = typeof(value)
	if type == TYPE_BOOL or type == TYPE_INT or type == TYPE_REAL and Values.is_finite(value):
		return value
	if type == TYPE_STRING and value.length() <= MAX_TEXT_BYTES and value.to_utf8().size() <= MAX_TEXT_BYTES:
		return Values.sanitize_text(value)
	if is_instance_valid(value) and (value is Node or Values.get_game_script(value)):
		return _enqueue_object(get_object_id(value), value)
	if type >= TYPE_DICTIONARY or type in VECTOR_AXES:
		return _enqueue_object(_get_id([owner_id, key]), value)
	return null


func _enqueue_object(id: int, value):
	if not _queued_ids.has(id):
		if _queue.size() == MAX_OBJECT_COUNT:
			return null
		_queued_ids[id] = true
		_queue.append([id, value])
	return [id]
