# Firefly: gather sparks, and keep away from bats. The arrows move.
extends Node2D

signal spark_gathered

const SIZE: Vector2 = Vector2(800, 500)
const Bat: PackedScene = preload("res://Bat.tscn")
const Spark: PackedScene = preload("res://Spark.tscn")

var playing: bool = false
var score: int = 0
var lives: int = 3

func _ready() -> void:
	randomize()
	$Start.grab_focus()

func _draw() -> void:
	for at in range(34):
		var root: Vector2 = Vector2(at * 24 + 4, SIZE.y)
		var tip: Vector2 = root + Vector2(at * 7 % 23 - 11, -30 - at * 37 % 50)
		draw_colored_polygon(PoolVector2Array([root - Vector2(9, 0), root + Vector2(9, 0), tip]), Color(0.09, 0.22, 0.2))
	draw_circle(Vector2(690, 90), 38, Color(0.16, 0.24, 0.28))

func new_game() -> void:
	get_tree().call_group("flying", "queue_free")
	playing = true
	score = 0
	lives = 3
	$Start.hide()
	$BatTimer.start()
	for _spark in range(3):
		add_spark()
	show_status()

func add_spark() -> void:
	var spark: Node2D = Spark.instance()
	spark.position = Vector2(rand_range(40, SIZE.x - 40), rand_range(60, SIZE.y - 40))
	add_child(spark)

func release_bat() -> void:
	add_child(Bat.instance())

func gather() -> void:
	score += 1
	add_spark()
	show_status()
	emit_signal("spark_gathered")

func bite() -> void:
	lives -= 1
	show_status()
	if lives == 0:
		playing = false
		$BatTimer.stop()
		$Start.show()
		$Start.grab_focus()

func show_status() -> void:
	$Status.text = "Sparks %d    Lives %d" % [score, lives]
