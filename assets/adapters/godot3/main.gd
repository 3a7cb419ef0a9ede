# Tinker's adapter for Godot 3: the main loop of a staged copy of the game.
#
# A tick starts in `_idle`, after a frame's physics steps and before its `_process` calls. That is the only callback
# from which an input event is "just pressed" in `_process`, `_physics_process` and `_integrate_forces` alike.
# The game calls methods by name, so those that are defined here replace the SceneTree's own.
extends SceneTree

const Playout: GDScript = preload("playout.gd")
const ENDING_INTERVAL_TICKS: int = Playout.ENDING_INTERVAL_TICKS
# Deferred calls, queued deletions and "just released" input states expire within this many frames.
const SETTLE_FRAME_COUNT: int = 2

# The preload runs before any of the game's code. It blocks until the first request has arrived.
var session: Resource = preload("session.tres")
var playout: Object

# `_idle` skips `_skip_count` frames, and the frame after those starts `_next_tick`.
var _skip_count: int = 0
var _next_tick: int = 0
# Before this tick, only the ending needs to be evaluated.
var _step_tick: int = 0


# Runs after each load, once every node is ready.
func _initialize() -> void:
	if playout:
		playout.start()
	elif session.request:
		session.connection.send({"error": "the project ignores override.cfg, which the adapter needs"})
		.quit()


func _idle(_delta: float) -> bool:
	# Most ticks need nothing from the adapter, and one call is a measurable share of a small game's tick.
	if _skip_count:
		_skip_count -= 1
		return false
	if _next_tick >= _step_tick or playout.ending.evaluate(playout.game):
		if not playout:
			_await_request()
			return false
		_step_tick = playout.step(_next_tick)
		if playout.is_over:
			_finish_playout()
			return false
	_skip_count = _step_tick - _next_tick - 1
	if playout.has_ending and _skip_count >= ENDING_INTERVAL_TICKS - _next_tick % ENDING_INTERVAL_TICKS:
		_skip_count = ENDING_INTERVAL_TICKS - _next_tick % ENDING_INTERVAL_TICKS - 1
	_next_tick += _skip_count + 1
	return false


# At the engine's own start-up, `current_scene` is set before the first `_enter_tree` call.
func _get(property: String):
	return session.loader.entering_scene if property == "current_scene" and session.loader else null


func _input_event(event: InputEvent) -> void:
	if playout and playout.recorder:
		playout.recorder.intercept_event(event)


# Reached with a playout when the engine itself quits, as it does when the window is closed.
func _finalize() -> void:
	if playout:
		playout.end_by_quit()
		_send_answer(playout.build_answer(), true)
		playout.free()
		playout = null
	session.close()


# Creates the playout. Call it after the root has entered the tree, and before the root's children do.
func begin_playout() -> void:
	playout = Playout.new(self, session)
	_skip_count = 0
	_next_tick = playout.first_tick
	_step_tick = _next_tick


# Returns the number of ticks that have started since tick 0. It is negative in the menu.
func get_tick() -> int:
	return _next_tick - _skip_count


# Makes the next frame call the playout's `step`.
func request_step() -> void:
	_next_tick -= _skip_count
	_skip_count = 0
	_step_tick = _next_tick


func quit(_exit_code: int = -1) -> void:
	if playout:
		playout.end_by_quit()


func create_timer(time_sec: float, pause_mode_process: bool = true) -> SceneTreeTimer:
	var timer: SceneTreeTimer = .create_timer(time_sec, pause_mode_process)
	session.loader.track_timer(timer)
	return timer


func change_scene(path: String) -> int:
	session.loader.load_scene(path)
	return .change_scene(path)


# The game is unloaded before the answer is sent, so that none of its code runs after Tinker has deleted its saves.
func _finish_playout() -> void:
	var answer: Dictionary = playout.build_answer()
	var input: Reference = playout.input
	playout.free()
	playout = null
	var is_reusable: bool = session.loader.unload_game(self)
	input.release_keys()
	_send_answer(answer, not is_reusable)
	_skip_count = SETTLE_FRAME_COUNT
	_step_tick = _next_tick
	if not is_reusable:
		.quit()


func _send_answer(answer: Dictionary, exits: bool) -> void:
	if exits and answer.has("outcome"):
		answer.outcome.exits = true
	session.connection.send(answer)


func _await_request() -> void:
	if session.loader.is_reload_pending:
		return
	if session.connection.is_open and session.receive_request():
		session.loader.schedule_reload(self)
	else:
		.quit()
