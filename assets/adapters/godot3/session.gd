# The state that outlives a playout. session.tres is its only instance.
#
# Godot loads the main loop's script before it instances the autoloads, and that script preloads session.tres. So
# `_init` can wait for the first request and put its seed in force before any of the game's code runs.
extends Resource

const Clock: GDScript = preload("clock.gd")
const Compiler: GDScript = preload("compiler.gd")
const Connection: GDScript = preload("connection.gd")
const GameLoader: GDScript = preload("game_loader.gd")
const Seeds: GDScript = preload("seeds.gd")
const PROTOCOL_VERSION: int = 1

var connection: Reference = Connection.new()
var compiler: Reference = Compiler.new()
var loader: Reference = GameLoader.new()
# The last message of each type. `request` is empty once the connection has closed.
var setup: Dictionary = {}
var installation: Dictionary = {"mechanics": [], "writes": []}
var request: Dictionary = {}


func _init() -> void:
	Clock.reset_clock(0, 60.0, false)
	Seeds.reset_seeds(0)
	loader.connect("reloading", self, "_reset_time_and_seeds")
	connection.open(int(OS.get_environment("TINKER_PORT")))
	var token: String = OS.get_environment("TINKER_TOKEN")
	connection.send({"protocol": PROTOCOL_VERSION, "token": token, "language": "gdscript"})
	if receive_request():
		_reset_time_and_seeds()


# Handles messages until one asks for a playout. Returns false if the connection closes first.
func receive_request() -> bool:
	request = {}
	while connection.is_open and not request:
		var message: Dictionary = connection.receive()
		match message.get("do"):
			"setup":
				setup = message
				loader.scene_path = message.scene if message.get("scene") else ""
			"install":
				installation = message
			"play", "reflect":
				request = message
			var verb:
				connection.send({"error": "the adapter has no verb `%s`" % [verb]})
	return not request.empty()


# Releases the game's resources, which the engine would otherwise report as leaked on exit.
func close() -> void:
	for node in loader.get_autoloads().values():
		if not node.is_inside_tree():
			node.free()
	loader = null
	compiler = null


func _reset_time_and_seeds() -> void:
	Clock.reset_clock(int(request.seeds.game), setup.tick_rate, request.get("live") == true)
	Seeds.reset_seeds(int(request.seeds.game))
