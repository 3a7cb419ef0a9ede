# Reads a field whose path is a scene or script file, as the count of that file's nodes.
extends Reference

var _path: String
var _nodes: Array


func _init(node_index: Reference, path: String) -> void:
	_path = path
	_nodes = node_index.watch_file(path)


func evaluate(game: Node) -> int:
	# A scene's nodes leave the tree before the scene does, which is when its last values are read.
	var is_exiting: bool = game and game.get_child_count() > 0 and not game.get_child(0).is_inside_tree()
	return _count_descendants(game) if is_exiting else _nodes.size()


func _count_descendants(node: Node) -> int:
	var count: int = 0
	for child in node.get_children():
		var script: Script = child.get_script()
		var is_instance: bool = child.filename == _path or script and script.resource_path == _path
		count += int(is_instance) + _count_descendants(child)
	return count
