extends Node2D

var speed: float = 150.0
var radius: float = 16.0
# How fast it turns toward the firefly, in radians a second.
var turning: float = 0.25

onready var main: Node2D = get_parent()
onready var prey: Node2D = main.get_node("Firefly")

func _ready() -> void:
	position = main.SIZE / 2 + Vector2(480, 0).rotated(randf() * TAU)
	rotation = (prey.position - position).angle() + rand_range(-0.4, 0.4)

func _process(delta: float) -> void:
	rotation += sign(get_angle_to(prey.position)) * turning * delta
	position += Vector2(speed * delta, 0).rotated(rotation)
	scale = Vector2.ONE * radius / 16.0
	if main.playing and position.distance_to(prey.position) < radius + prey.radius:
		main.bite()
		queue_free()
	elif position.distance_to(main.SIZE / 2) > 520:
		queue_free()

func _draw() -> void:
	for side in [-1, 1]:
		var wing: Array = [Vector2(6, 0), Vector2(10, 14 * side), Vector2(-4, 28 * side), Vector2(-4, 13 * side), Vector2(-12, 0)]
		draw_colored_polygon(PoolVector2Array(wing), Color(0.55, 0.4, 0.85))
	draw_circle(Vector2(4, 0), 8, Color(0.68, 0.52, 0.95))
	for side in [-3, 3]:
		draw_circle(Vector2(8, side), 1.8, Color(1, 0.4, 0.45))
