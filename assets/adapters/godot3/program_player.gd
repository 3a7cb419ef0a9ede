# Runs a player program that Tinker printed, and is that program's `host`.
extends Reference

const Pad: GDScript = preload("pad.gd")

# The next tick on which `apply_input` has work.
var next_tick: int = 0
var game: Node
var has_drawn: bool = false
# The masks that are decided and not yet applied, oldest first.
var pending: Array = []

var _playout: Object
var _input: Reference
var _kinds: Reference
var _fixed_lists: Array
var _program: Reference
var _script_player: Object
var _generator: RandomNumberGenerator = RandomNumberGenerator.new()
var _think_ticks: int
var _delay_ticks: int
var _decision_tick: int = 0
# The tick on which the first of `pending` applies.
var _due_tick: int
var _pending_pointers: Array = []
var _applied_mask: int = 0


func _init(playout: Object) -> void:
	_playout = playout
	_input = playout.input
	_kinds = playout.kinds
	_fixed_lists = _kinds.fixed_lists
	var player: Dictionary = playout.request.player
	_generator.seed = int(playout.request.seeds.player)
	_think_ticks = int(max(player.think_ticks, 1))
	_delay_ticks = int(player.delay_ticks)
	_due_tick = _delay_ticks
	_program = _instance_script(player.program, "the player's program", "decide")
	if _program:
		_program.host = self
	if player.get("script"):
		_script_player = _instance_script(player["script"], "`%s`" % player.get("file"), "play")


func apply_input(tick: int) -> void:
	if tick == _decision_tick:
		_decision_tick += _think_ticks
		game = _playout.game
		var decision = _program.decide(tick) if game else 0.0
		# A program that raised an error returns null.
		pending.append(decision if decision else 0.0)
		_pending_pointers.append(_program.get("pointer"))
	if tick == _due_tick:
		_due_tick += _think_ticks
		var pointer = _pending_pointers.pop_front()
		if pointer is Vector2:
			# A person's pointer cannot leave the window either.
			var size: Vector2 = _playout.tree.root.get_visible_rect().size
			_input.move_pointer(Vector2(clamp(pointer.x, 0.0, size.x), clamp(pointer.y, 0.0, size.y)))
		var mask: int = int(pending.pop_front())
		if mask != _applied_mask:
			_applied_mask = mask
			_input.set_controls(mask)
	next_tick = _due_tick if _due_tick < _decision_tick else _decision_tick


# Breaks the reference cycle with the program.
func close() -> void:
	_program = null
	if is_instance_valid(_script_player) and not _script_player is Reference:
		_script_player.free()


func get_members(kind_index: int) -> Array:
	var members = _fixed_lists[kind_index]
	return _kinds.get_members(kind_index) if members == null else members


# Returns a number in [0, 1). The engine's `randf` may return 1.
func random() -> float:
	has_drawn = true
	return _generator.randi() / 4294967296.0


# Converts a position on the canvas to pointer units.
func to_window(position: Vector2) -> Vector2:
	return _playout.tree.root.canvas_transform.xform(position)


# Returns the script player's x, y (up is 1) and the mask of its buttons.
func run_script() -> Array:
	var pad: Reference = Pad.new(self, _input, _playout.setup.controls)
	if _script_player:
		_script_player.play(game, pad)
	return [pad.direction.x, pad.direction.y, float(pad.button_mask)]


func _instance_script(source: String, label: String, required_method: String) -> Object:
	var script: GDScript = _playout.compiler.compile_script(source, label)
	var instance: Object = script.new() if script else null
	if instance and instance.has_method(required_method):
		return instance
	_playout.fail("%s has no function `%s`" % [label, required_method])
	return null
