# The last autoload. It loads the first playout's scene where the engine would load the main scene, which the engine
# does not do for a custom main loop, and then removes itself.
extends Node

var _session: Resource = preload("session.tres")
var _scene: Node


func _notification(what: int) -> void:
	if what == NOTIFICATION_PARENTED and _session.request:
		get_parent().connect("tree_entered", self, "_on_root_entered", [get_parent()], CONNECT_ONESHOT)
		_scene = _session.loader.load_first_game(get_parent(), self)


func _on_root_entered(root: Viewport) -> void:
	var tree: SceneTree = root.get_tree()
	root.remove_child(self)
	call_deferred("free")
	# The engine would attach the main loop's script only after the game's `_ready` calls.
	tree.set_script(preload("main.gd"))
	tree.current_scene = _scene
	tree.begin_playout()
