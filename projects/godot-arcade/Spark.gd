extends Node2D

onready var main: Node2D = get_parent()
onready var firefly: Node2D = main.get_node("Firefly")

func _process(delta: float) -> void:
	rotation += 2.0 * delta
	if main.playing and position.distance_to(firefly.position) < 12 + firefly.radius:
		main.gather()
		queue_free()

func _draw() -> void:
	draw_circle(Vector2.ZERO, 13, Color(1, 0.75, 0.3, 0.15))
	draw_rect(Rect2(-5, -5, 10, 10), Color(1, 0.78, 0.35))
