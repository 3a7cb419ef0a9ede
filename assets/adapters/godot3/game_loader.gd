# Loads the game for each playout, and restores the engine's state afterwards.
#
# The first load is the engine's own start-up. Later loads repeat it: `SceneTree.init` makes the root enter the tree
# again, so the autoloads and the scene all enter before any of them is ready.
extends Reference

# Emitted before any of the game's code runs for a later playout.
signal reloading

const Autoload: GDScript = preload("autoload.gd")
const ResourceBaseline: GDScript = preload("resource_baseline.gd")
const Seeds: GDScript = preload("seeds.gd")
const ROOT_PROPERTIES: Array = [
	"canvas_transform", "global_canvas_transform", "gui_disable_input", "physics_object_picking", "pause_mode"
]
const ENGINE_PROPERTIES: Array = ["time_scale", "iterations_per_second", "physics_jitter_fix"]
const MAX_LEAKED_NODE_COUNT: int = 50000
const MIN_TIMER_LIMIT: int = 64

# Empty for the project's main scene.
var scene_path: String = ""
var is_reload_pending: bool = false
# The scene of a later playout, until it has entered the tree and can be the tree's `current_scene`.
var entering_scene: Node
# The paths of the scripts that `track_script` has seen, as keys.
var tracked_scripts: Dictionary = {}
# A new 3D world costs as much as the rest of a small game's reset, so a 2D game keeps its own.
var has_used_3d_world: bool = false

var _autoloads: Array = []
var _resources: Reference = ResourceBaseline.new()
var _scenes: Dictionary = {}
var _timers: Array = []
var _timer_limit: int = MIN_TIMER_LIMIT
# Rows of object, property and value, from before the game's first `_enter_tree` call.
var _initial_settings: Array = []
var _bus_layout: AudioBusLayout = AudioServer.generate_bus_layout()
var _bus_count: int = AudioServer.bus_count
var _input_map_hash: int = _hash_input_map()
var _locale: String = TranslationServer.get_locale()


func _init() -> void:
	for property in ENGINE_PROPERTIES:
		_initial_settings.append([Engine, property, Engine.get(property)])


# Adds the scene to `root`, which has the autoloads but is not in the tree yet. Returns null if it does not load.
func load_first_game(root: Viewport, launcher: Node) -> Node:
	for node in root.get_children():
		if node != launcher:
			_autoloads.append(Autoload.new(node))
			_resources.track_value(_autoloads.back().source)
	for property in ROOT_PROPERTIES:
		_initial_settings.append([root, property, root.get(property)])
	var scene: Node = _instance_scene()
	if scene:
		root.add_child(scene)
	return scene


# Loads the game at the start of the next physics step, since a game's first callback is `_physics_process`.
func schedule_reload(tree: SceneTree) -> void:
	is_reload_pending = true
	tree.connect("physics_frame", self, "_reload_game", [tree], CONNECT_ONESHOT)


# Frees the game without running its code. Call it from `_idle`. Returns false if this process cannot load it again.
func unload_game(tree: SceneTree) -> bool:
	# With any other number of physics steps per frame, the engine's frame timer has a history that cannot be reset.
	var is_reusable: bool = Engine.get_physics_frames() == Engine.get_idle_frames() + 1
	for autoload in _autoloads:
		autoload.disconnect_own_signals()
	for child in tree.root.get_children():
		child.propagate_call("set_block_signals", [true])
	for child in tree.root.get_children():
		child.propagate_call("set_script", [null])
	if Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT) > MAX_LEAKED_NODE_COUNT:
		is_reusable = false
	for autoload in _autoloads:
		is_reusable = autoload.clear_node() and is_reusable
	for child in tree.root.get_children():
		child.free()
	_cancel_callbacks(tree)
	_resources.restore_values()
	_restore_settings(tree)
	_replace_worlds(tree.root)
	return is_reusable


# Returns the scene at `path`, or null. It stays cached, and its resources are restored after each playout.
func load_scene(path: String) -> PackedScene:
	if not _scenes.has(path) and ResourceLoader.exists(path):
		_scenes[path] = _resources.load_tracked(path, _scenes.empty()) as PackedScene
	return _scenes.get(path)


func get_scene_path() -> String:
	return scene_path if scene_path else str(ProjectSettings.get_setting("application/run/main_scene"))


# Returns the autoloads' nodes, by the expression that reaches each.
func get_autoloads() -> Dictionary:
	var nodes: Dictionary = {}
	for autoload in _autoloads:
		if is_instance_valid(autoload.node):
			nodes[autoload.expression] = autoload.node
	return nodes


# Scripts that are embedded in a scene are not rewritten, so their `randomize` calls have read the real clock.
func reseed_after_embedded_scripts() -> void:
	if _resources.has_embedded_randomize:
		Seeds.randomize_global()


# Call this for the first node of each script, before it is ready.
func track_script(node: Node) -> void:
	tracked_scripts[node.get_script().resource_path] = true
	_resources.track_exports(node)


func track_timer(timer: SceneTreeTimer) -> void:
	if _timers.size() >= _timer_limit:
		var running_timers: Array = []
		for tracked in _timers:
			if tracked.time_left >= 0.0:
				running_timers.append(tracked)
		_timers = running_timers
		_timer_limit = MIN_TIMER_LIMIT + 2 * _timers.size()
	_timers.append(timer)


func _instance_scene() -> Node:
	var packed_scene: PackedScene = load_scene(get_scene_path())
	return packed_scene.instance() if packed_scene else null


func _reload_game(tree: SceneTree) -> void:
	is_reload_pending = false
	emit_signal("reloading")
	var nodes: Array = []
	for autoload in _autoloads:
		autoload.rebuild_node()
		nodes.append(autoload.node)
	tree.root.connect("tree_entered", self, "_add_game", [tree, nodes, _instance_scene()], CONNECT_ONESHOT)
	tree.init()
	_flush_transforms(tree.root)


func _add_game(tree: SceneTree, autoload_nodes: Array, scene: Node) -> void:
	entering_scene = scene
	tree.begin_playout()
	for node in autoload_nodes:
		tree.root.add_child(node)
	if scene:
		scene.connect("tree_entered", tree, "set_current_scene", [scene], CONNECT_ONESHOT)
		tree.root.add_child(scene)
	entering_scene = null


# Sends the transform notifications that the engine sends before a first physics step, in the engine's order.
func _flush_transforms(node: Node) -> void:
	for index in range(node.get_child_count() - 1, -1, -1):
		_flush_transforms(node.get_child(index))
	if node is CanvasItem or node is Spatial:
		node.force_update_transform()


func _cancel_callbacks(tree: SceneTree) -> void:
	for timer in _timers:
		timer.set_block_signals(true)
		timer.time_left = 0.0
	_timers.clear()
	if tree.has_method("get_processed_tweens"):
		for tween in tree.call("get_processed_tweens"):
			tween.kill()
	for pair in [[tree, "idle_frame"], [tree, "physics_frame"], [VisualServer, "frame_post_draw"]]:
		for connection in pair[0].get_signal_connection_list(pair[1]):
			if connection.target is GDScriptFunctionState:
				pair[0].disconnect(pair[1], connection.target, connection.method)


func _restore_settings(tree: SceneTree) -> void:
	tree.paused = false
	for setting in _initial_settings:
		setting[0].set(setting[1], setting[2])
	for action in InputMap.get_actions():
		if Input.is_action_pressed(action):
			Input.action_release(action)
	if _hash_input_map() != _input_map_hash:
		InputMap.load_from_globals()
		_input_map_hash = _hash_input_map()
	if AudioServer.bus_count != _bus_count:
		AudioServer.set_bus_layout(_bus_layout)
	if TranslationServer.get_locale() != _locale:
		TranslationServer.set_locale(_locale)


# A physics space keeps the history of its broad phase.
func _replace_worlds(root: Viewport) -> void:
	# The old worlds must outlive their replacement.
	var old_worlds: Array = [root.world_2d, root.world]
	root.world_2d = World2D.new()
	if has_used_3d_world:
		var world: World = World.new()
		world.fallback_environment = old_worlds[1].fallback_environment
		root.world = world


func _hash_input_map() -> int:
	var entries: Array = InputMap.get_actions()
	for action in InputMap.get_actions():
		entries.append(InputMap.get_action_list(action))
	return hash(entries)
