# Replacements for `randomize`, which take their seeds from the playout's game seed. See rewrites.json.
extends Reference

const GENERATOR_KEY: String = "tinker_seeds"
const GLOBAL_SEED_KEY: String = "tinker_global_seed"
const OWN_GENERATOR_KEY: String = "tinker_has_own_generator"
# Separates the stream of seeds from the game's own stream.
const STREAM_OFFSET: int = 1 << 32


static func reset_seeds(game_seed: int) -> void:
	var generator: RandomNumberGenerator = RandomNumberGenerator.new()
	generator.seed = hash(str(game_seed)) * STREAM_OFFSET + game_seed
	Engine.set_meta(GENERATOR_KEY, generator)
	Engine.set_meta(OWN_GENERATOR_KEY, null)
	set_global_seed(game_seed)


# Replaces `seed`, and remembers the value for random_guard.gd.
static func set_global_seed(value: int) -> void:
	Engine.set_meta(GLOBAL_SEED_KEY, value)
	seed(value)


# Returns whether the game has drawn from the global generator since it was seeded, or has randomized one of its own.
# This draws a number itself, so call it only once the playout is over.
static func has_game_drawn() -> bool:
	var next_draw: int = randi()
	seed(get_global_seed())
	return next_draw != randi() or Engine.has_meta(OWN_GENERATOR_KEY)


static func get_global_seed() -> int:
	return Engine.get_meta(GLOBAL_SEED_KEY)


static func randomize_global() -> void:
	set_global_seed(_take_seed())


# For a generator of the game's own.
static func draw_seed() -> int:
	Engine.set_meta(OWN_GENERATOR_KEY, true)
	return _take_seed()


static func _take_seed() -> int:
	return Engine.get_meta(GENERATOR_KEY).randi() if Engine.has_meta(GENERATOR_KEY) else 0


# `object` may also be one of the game's own, with a method of the same name.
static func randomize_object(object: Object) -> void:
	if object is RandomNumberGenerator:
		object.seed = draw_seed()
	else:
		object.call("randomize")
