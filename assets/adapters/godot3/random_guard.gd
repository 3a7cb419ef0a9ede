# Keeps drawing from advancing the global random stream, so that a rendered playout equals a headless one. The GLES3
# renderer takes a number from that stream for each particle system that it draws.
#
# The stream's state cannot be read. It is found by replaying the stream from its last seed up to its next two numbers.
extends Reference

const Seeds: GDScript = preload("seeds.gd")
# The constants of the engine's PCG32. `seed(s)` and one draw leave the state of `seed((s + increment) * multiplier)`.
const PCG_MULTIPLIER: int = 6364136223846793005
const PCG_INCREMENT: int = 2885390081777926815
const MAX_DRAWS_PER_FRAME: int = 2000000

var _generator: RandomNumberGenerator = RandomNumberGenerator.new()
# False once a script that was not rewritten has seeded the stream.
var _is_synchronized: bool = true
var _current_seed: int


func _init() -> void:
	VisualServer.connect("frame_pre_draw", self, "_save_stream")
	VisualServer.connect("frame_post_draw", self, "_restore_stream")


func _save_stream() -> void:
	if not _is_synchronized:
		return
	var first_number: int = randi()
	var second_number: int = randi()
	_current_seed = Seeds.get_global_seed()
	_generator.seed = _current_seed
	var number: int = _generator.randi()
	for _index in MAX_DRAWS_PER_FRAME:
		var next_number: int = _generator.randi()
		if number == first_number and next_number == second_number:
			return
		number = next_number
		_current_seed = (_current_seed + PCG_INCREMENT) * PCG_MULTIPLIER
	_is_synchronized = false


func _restore_stream() -> void:
	if _is_synchronized:
		Seeds.set_global_seed(_current_seed)
