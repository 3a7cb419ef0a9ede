# Lists the nodes in the tree by scene file and by script, and puts audio players on game time as they enter.
extends Reference

# Emitted as a node of a watched `path` enters the tree, before it is ready.
signal node_listed(node, path)

const AUDIO_SCRIPTS: Dictionary = {
	"AudioStreamPlayer": preload("audio_player.gd"),
	"AudioStreamPlayer2D": preload("audio_player_2d.gd"),
	"AudioStreamPlayer3D": preload("audio_player_3d.gd"),
}

var _loader: Reference
var _nodes_by_path: Dictionary = {}
var _watches_scripts: bool = false
var _audio_scripts: Dictionary


func _init(tree: SceneTree, loader: Reference, simulates_audio: bool) -> void:
	_loader = loader
	_audio_scripts = AUDIO_SCRIPTS if simulates_audio else {}
	tree.connect("node_added", self, "_on_node_added")


# Returns the array that will hold the nodes of a scene or script file. Call it before the game enters the tree.
func watch_file(path: String) -> Array:
	if not _nodes_by_path.has(path):
		_nodes_by_path[path] = []
		_watches_scripts = _watches_scripts or path.ends_with(".gd")
	return _nodes_by_path[path]


func _on_node_added(node: Node) -> void:
	if node.filename in _nodes_by_path:
		_list_node(node, node.filename)
	if node is Spatial:
		_loader.has_used_3d_world = true
	var script: Script = node.get_script()
	if script:
		if not script.resource_path in _loader.tracked_scripts:
			_loader.track_script(node)
		if _watches_scripts and script.resource_path in _nodes_by_path:
			_list_node(node, script.resource_path)
	elif node.get_class() in _audio_scripts:
		node.set_script(_audio_scripts[node.get_class()])
		node.tinker_playback.adopt_playback()


func _list_node(node: Node, path: String) -> void:
	_nodes_by_path[path].append(node)
	if not node.is_connected("tree_exiting", self, "_unlist_node"):
		node.connect("tree_exiting", self, "_unlist_node", [node])
	emit_signal("node_listed", node, path)


func _unlist_node(node: Node) -> void:
	if node.filename in _nodes_by_path:
		_nodes_by_path[node.filename].erase(node)
	if _watches_scripts and node.get_script() and node.get_script().resource_path in _nodes_by_path:
		_nodes_by_path[node.get_script().resource_path].erase(node)
