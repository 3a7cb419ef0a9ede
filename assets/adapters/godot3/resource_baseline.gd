# Records the loaded state of everything that playouts share through the resource cache, and restores it: resources'
# properties, and the arrays and dictionaries in constants, in exported defaults and in scenes.
extends Reference

const TRACKED_EXTENSIONS: Array = ["gd", "tres", "res", "tscn", "scn"]
const ADAPTER_DIRECTORY: String = "res://tinker_adapter"
# Reading these classes' properties copies bulk data, and games seldom change them.
const BULK_CLASSES: Array = [
	"Texture", "Image", "AudioStream", "Font", "DynamicFontData", "Mesh", "MeshLibrary", "Shader", "TileSet", "Theme"
]
# Classes of which only these properties are tracked, for the same reason.
const PARTIAL_CLASSES: Dictionary = {"Animation": ["length", "loop"], "SpriteFrames": []}
const MAX_DEPTH: int = 64

var has_embedded_randomize: bool = false

# Its keys keep the tracked objects loaded.
var _objects: Dictionary = {}
# Rows of object, property and value.
var _properties: Array = []
# Rows of container, shallow copy and hash.
var _containers: Array = []
var _file_paths: Array = []


func _init() -> void:
	_list_files("res://")


# Loads a resource, and tracks every project file that is loaded with it. This finds preloads, which a script does not
# list. If `includes_earlier_files` is false, files that the game has loaded itself, and may have changed, are left out.
func load_tracked(path: String, includes_earlier_files: bool) -> Resource:
	var candidate_paths: Array = []
	for file_path in _file_paths:
		if includes_earlier_files or not ResourceLoader.has_cached(file_path):
			candidate_paths.append(file_path)
	var resource: Resource = load(path)
	track_value(resource)
	for file_path in candidate_paths:
		if ResourceLoader.has_cached(file_path):
			track_value(load(file_path))
	return resource


# Tracks the arrays and dictionaries that `node` exports. Their defaults are shared by every instance of its script,
# and only an instance leads to them.
func track_exports(node: Node) -> void:
	for property in node.get_script().get_script_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.type in [TYPE_ARRAY, TYPE_DICTIONARY]:
			track_value(node.get(property.name))


func track_value(value, depth: int = 0) -> void:
	if depth > MAX_DEPTH:
		return
	match typeof(value):
		TYPE_ARRAY, TYPE_DICTIONARY:
			_containers.append([value, value.duplicate(), hash(value)])
			for element in value if value is Array else value.values():
				track_value(element, depth + 1)
		TYPE_OBJECT:
			if is_instance_valid(value) and value is Reference and not _objects.has(value):
				_objects[value] = true
				_track_object(value)


func restore_values() -> void:
	# In reverse, so that the earliest record of a container that was tracked twice prevails.
	for index in range(_containers.size() - 1, -1, -1):
		var row: Array = _containers[index]
		if hash(row[0]) != row[2]:
			_restore_container(row[0], row[1])
	for row in _properties:
		var value = row[0].get(row[1])
		if typeof(value) != typeof(row[2]) or value != row[2]:
			row[0].set(row[1], row[2])


func _track_object(object: Reference) -> void:
	if object is PackedScene:
		for value in object.get("_bundled").variants:
			track_value(value)
	elif object is Script:
		_track_script(object)
	else:
		track_value(object.get_script())
		for property in _list_properties(object):
			var value = object.get(property)
			_properties.append([object, property, value])
			track_value(value)


func _track_script(script: Script) -> void:
	if script.resource_path.begins_with(ADAPTER_DIRECTORY):
		return
	if "::" in script.resource_path and "randomize" in script.source_code:
		has_embedded_randomize = true
	track_value(script.get_base_script())
	for value in script.get_script_constant_map().values():
		track_value(value)


func _list_properties(object: Reference) -> Array:
	var usage: int = PROPERTY_USAGE_STORAGE | PROPERTY_USAGE_SCRIPT_VARIABLE
	if PARTIAL_CLASSES.has(object.get_class()):
		return PARTIAL_CLASSES[object.get_class()]
	for bulk_class in BULK_CLASSES:
		if object.is_class(bulk_class):
			usage = PROPERTY_USAGE_SCRIPT_VARIABLE
	var names: Array = []
	for property in object.get_property_list():
		if property.usage & usage and property.name != "script" and not property.name.begins_with("resource_"):
			names.append(property.name)
	return names


func _restore_container(container, copy) -> void:
	container.clear()
	if container is Array:
		container.resize(copy.size())
	for key in range(copy.size()) if container is Array else copy.keys():
		container[key] = copy[key]


func _list_files(directory_path: String) -> void:
	var directory: Directory = Directory.new()
	if directory_path == ADAPTER_DIRECTORY or directory.open(directory_path) != OK:
		return
	directory.list_dir_begin(true, true)
	var entry: String = directory.get_next()
	while entry:
		if directory.current_is_dir():
			_list_files(directory_path.plus_file(entry))
		elif entry.get_extension() in TRACKED_EXTENSIONS:
			_file_paths.append(directory_path.plus_file(entry))
		entry = directory.get_next()
