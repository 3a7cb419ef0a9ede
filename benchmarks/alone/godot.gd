# Plays a game with no window and no Tinker. Two arrows are held, and change every 0.4 s.
extends SceneTree

var playouts: int = int(OS.get_environment("PLAYOUTS"))
var ticks: int = int(OS.get_environment("TICKS"))
var played: int = 0
var scene: PackedScene = load("res://Main.tscn")
var game: Node

func _idle(_delta: float) -> bool:
	if played == playouts * ticks:
		print(to_json({ "ticks": played }))
		quit()
	elif played % ticks == 0:
		if game:
			game.free()
		game = scene.instance()
		root.add_child(game)
		game.new_game()
	if played % 24 == 0:
		for pair in [["ui_left", "ui_right"], ["ui_up", "ui_down"]]:
			var pressed_index: int = randi() % 2
			Input.action_press(pair[pressed_index])
			Input.action_release(pair[1 - pressed_index])
	played += 1
	return false
