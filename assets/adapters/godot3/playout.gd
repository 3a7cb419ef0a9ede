# One playout: it schedules the menu, the player, the hooks and the measurements, and builds the answer.
#
# It is an Object, so that its components can refer to it without a reference cycle. Menu ticks are negative.
extends Object

const Fields: GDScript = preload("fields.gd")
const FrameCapture: GDScript = preload("frame_capture.gd")
const Hooks: GDScript = preload("hooks.gd")
const InputDevice: GDScript = preload("input_device.gd")
const InputRecorder: GDScript = preload("input_recorder.gd")
const Kinds: GDScript = preload("kinds.gd")
const Mechanics: GDScript = preload("mechanics.gd")
const NodeIndex: GDScript = preload("node_index.gd")
const Nudges: GDScript = preload("nudges.gd")
const PositionSampler: GDScript = preload("position_sampler.gd")
const ProgramPlayer: GDScript = preload("program_player.gd")
const RandomGuard: GDScript = preload("random_guard.gd")
const Reflection: GDScript = preload("reflection.gd")
const RowPlayer: GDScript = preload("row_player.gd")
const Seeds: GDScript = preload("seeds.gd")
const Snapshots: GDScript = preload("snapshots.gd")
const ENDING_INTERVAL_TICKS: int = 4
const SAMPLE_INTERVAL_TICKS: int = 12
const HEARTBEAT_INTERVAL_MSEC: int = 500
# Live play does not catch up on a longer stall than this.
const MAX_LAG_USEC: int = 100000

var tree: SceneTree
var session: Resource
var setup: Dictionary
var request: Dictionary
var compiler: Reference
# The current scene, or null between two scenes. `refresh_game` updates it.
var game: Node
var first_tick: int = 0
var is_in_menu: bool = false
var is_over: bool = false
# Has `evaluate(game)`. It applies only while `has_ending` is true.
var ending: Reference
var has_ending: bool = false

var node_index: Reference
var kinds: Reference
var fields: Reference
var mechanics: Reference
var hooks: Reference
var input: Reference
# These are null unless the request asks for them.
var recorder: Reference
var snapshots: Reference

var _random_guard: Reference
var _reflection: Reference
var _nudges: Reference
var _player: Reference
var _sampler: Reference
var _outcome: Dictionary = {}
var _last_tick: int
var _next_sample_tick: int = 0
var _is_live: bool
var _follows_scenes: bool
var _has_started: bool = false
# False for a playout that needs only its player, its ending and its samples.
var _has_extra_work: bool = true
var _game_id: int = 0
var _heartbeat_msec: int = OS.get_ticks_msec() + HEARTBEAT_INTERVAL_MSEC
var _frame_deadline_usec: int = 0


func _init(scene_tree: SceneTree, adapter_session: Resource) -> void:
	tree = scene_tree
	session = adapter_session
	setup = session.setup
	request = session.request
	compiler = session.compiler
	compiler.connect("failed", self, "fail")
	_last_tick = int(request.ticks)
	_is_live = request.get("live") == true
	_follows_scenes = _is_live or request.get("follows_scenes") == true
	first_tick = -int(request.menu.ticks) if request.get("menu") else 0
	is_in_menu = first_tick < 0
	_next_sample_tick = first_tick
	ending = compiler.compile_ending(setup.won if setup.get("won") else "", setup.lost if setup.get("lost") else "")
	node_index = NodeIndex.new(tree, session.loader, not _is_live)
	kinds = Kinds.new(self)
	fields = Fields.new(self)
	input = InputDevice.new(self)
	mechanics = Mechanics.new(self)
	snapshots = Snapshots.new(self) if request.get("snapshot_ticks") != null else null
	hooks = Hooks.new(self)
	_sampler = PositionSampler.new(self)
	_nudges = Nudges.new(self) if request.get("nudges") else null
	_reflection = Reflection.new(self) if request["do"] == "reflect" else null
	_random_guard = RandomGuard.new() if request.get("stride") or _is_live else null
	if not _is_live or request.get("record") == true:
		input.reset_pointer()


# Runs once the game is ready, before its first physics step.
func start() -> void:
	session.loader.reseed_after_embedded_scripts()
	refresh_game()
	if not game and not is_over:
		fail("the scene `%s` did not load" % session.loader.get_scene_path())
	if is_over:
		return
	_outcome.initial = fields.describe_values()
	if not is_in_menu:
		hooks.connect_scene_signals()
	compiler.run_code(setup.get("start"), "start", game)
	if is_in_menu:
		_player = RowPlayer.new(self, request.menu.get("rows", []), first_tick)
	else:
		compiler.run_code(request.get("before"), "before", game)


# Starts `tick`, or ends the playout. Returns the next tick that needs a call.
func step(tick: int) -> int:
	if is_over:
		return tick
	if tree.get_current_scene() != game or not game:
		refresh_game()
	var next_tick: int = _run_extra_work(tick) if _has_extra_work else _last_tick
	if has_ending and tick % ENDING_INTERVAL_TICKS == 0 and game and not is_over:
		_end_if_decided()
	if tick == _last_tick or is_over:
		_end(null)
		return tick
	if tick >= _next_sample_tick:
		_take_samples(tick)
	if tick >= _player.next_tick:
		_player.apply_input(tick)
	if _player.next_tick < next_tick:
		next_tick = _player.next_tick
	if not game:
		return tick + 1
	return _next_sample_tick if _next_sample_tick < next_tick else next_tick


# Updates `game` after a scene change.
func refresh_game() -> void:
	game = tree.get_current_scene()
	if not game and tree.root.get_child_count() > 0:
		# A game that swaps scenes itself may never set `current_scene`.
		var last_child: Node = tree.root.get_child(tree.root.get_child_count() - 1)
		game = null if last_child in session.loader.get_autoloads().values() else last_child
	if game and game.get_instance_id() != _game_id:
		_game_id = game.get_instance_id()
		if not game.is_connected("tree_exiting", self, "_on_scene_exiting"):
			game.connect("tree_exiting", self, "_on_scene_exiting", [game])
		if _has_started:
			hooks.connect_scene_signals()


# Ends the playout if `won` or `lost` holds. Returns whether a mechanic may run now.
func can_run_mechanics() -> bool:
	if has_ending and game and not is_over:
		_end_if_decided()
	return game != null and not is_over


# Ends the playout with a fault. The process stays usable.
func fail(message: String) -> void:
	if not _outcome.has("fault"):
		_outcome.fault = message
		_outcome.clean = true
	_end(null)


func end_by_quit() -> void:
	if not is_over:
		_outcome.quit = true
		_end("lost")


func end_by_reset() -> void:
	_end("lost")


# Returns the message that answers the request. The playout must be over.
func build_answer() -> Dictionary:
	if request.get("stride") and _outcome.ticks > 0 and not _outcome.has("fault"):
		_send_frame(_outcome.ticks)
	if _player:
		_player.close()
	var has_player_drawn: bool = _player != null and _player.get("has_drawn") == true
	_outcome.drew_random = Seeds.has_game_drawn() or mechanics.has_generator or has_player_drawn
	_outcome.dropped_inputs = input.dropped_count
	if not _reflection:
		return {"outcome": _outcome}
	return {"error": _outcome.fault} if _outcome.has("fault") else {"reflection": _reflection.build_report()}


func _begin_play() -> void:
	if is_in_menu:
		is_in_menu = false
		input.set_keys([])
	hooks.connect_scene_signals()
	# On some seeds the game is lost during the menu, and a signal's source has gone with the avatar.
	if not (game and setup.get("lost") and ending.evaluate(game)):
		hooks.check_signal_sources()
	if first_tick < 0:
		compiler.run_code(request.get("before"), "before", game)
	input.bind_controls()
	if _is_live and request.get("record") == true:
		recorder = InputRecorder.new(self)
		_player = recorder
	elif request.player.get("program"):
		_player = ProgramPlayer.new(self)
	else:
		_player = RowPlayer.new(self, request.player.get("rows", []), 0)
	_has_started = true
	_next_sample_tick = 0
	has_ending = (setup.get("won") or setup.get("lost")) and not _is_live
	_has_extra_work = (
		_is_live
		or request.get("stride")
		or snapshots
		or _nudges
		or hooks.is_polled
		or mechanics.has_update
		or fields.has_reset_field
	)


# Does what precedes the player in a tick. Returns the next tick on which there is such work.
func _run_extra_work(tick: int) -> int:
	if _is_live:
		_wait_for_frame()
	if tick < 0:
		return tick + 1
	if tick == 0:
		_begin_play()
	if snapshots and not is_over:
		snapshots.send_if_due(tick)
	if fields.has_reset_field and not _is_live and not is_over:
		fields.check_reset()
	if _nudges and not is_over:
		_nudges.apply_nudges(tick)
	if hooks.is_polled and not is_over:
		hooks.poll_triggers(tick)
	if is_over or tick == _last_tick:
		return tick
	if request.get("stride") and tick > 0 and (tick - 1) % int(request.stride) == 0:
		_send_frame(tick)
	# The ending is evaluated on the same ticks with and without a mechanic.
	if mechanics.has_update and game and not (has_ending and ending.evaluate(game)):
		mechanics.update_mechanics()
	return tick + 1


func _take_samples(tick: int) -> void:
	_next_sample_tick = tick + SAMPLE_INTERVAL_TICKS
	if tick >= 0:
		_sampler.sample_positions(tick)
		if fields.needs_polling or tick % Fields.REFRESH_INTERVAL_TICKS == 0:
			fields.poll_values(tick)
		if hooks.has_list_sources:
			hooks.connect_list_signals()
		if _reflection:
			_reflection.observe_game()
	if OS.get_ticks_msec() >= _heartbeat_msec:
		_heartbeat_msec = OS.get_ticks_msec() + HEARTBEAT_INTERVAL_MSEC
		session.connection.send({"tick": int(max(tick, 0))})
		if not session.connection.is_open:
			fail("the connection to Tinker has closed")


func _send_frame(tick: int) -> void:
	session.connection.send({"frame": FrameCapture.capture_frame(tree.root, tick, request.picture_side)})


func _wait_for_frame() -> void:
	var now_usec: int = OS.get_ticks_usec()
	_frame_deadline_usec = int(max(_frame_deadline_usec + 1e6 / setup.tick_rate, now_usec - MAX_LAG_USEC))
	if _frame_deadline_usec > now_usec:
		OS.delay_usec(_frame_deadline_usec - now_usec)


func _end_if_decided() -> void:
	var result = ending.evaluate(game)
	if result:
		_end(result)


# The manifest's paths are for one scene, so changing or reloading it ends the playout.
func _on_scene_exiting(scene: Node) -> void:
	if is_over or scene != game:
		return
	if _has_started and not _follows_scenes:
		_end_if_decided()
		_end("lost")
	else:
		fields.read_all_values()
	game = null
	_game_id = 0
	tree.request_step()


# Takes the final measurements at once, since the scene may be gone by the next tick. `result` is the ending, or null.
func _end(result) -> void:
	if is_over:
		return
	is_over = true
	tree.request_step()
	_outcome.ticks = int(max(tree.get_tick(), 0))
	if _outcome.has("fault"):
		return
	_outcome.ending = result
	if game:
		compiler.run_code(request.get("after"), "after", game)
	_outcome.fields = fields.read_final_values()
	_outcome.window = [input.window_size.x, input.window_size.y]
	hooks.write_outcome(_outcome)
	mechanics.write_outcome(_outcome)
	_sampler.write_outcome(_outcome)
