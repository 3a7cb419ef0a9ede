extends Node2D

var speed: float = 220.0
var radius: float = 9.0

func _process(delta: float) -> void:
	var way: Vector2 = Vector2(
		Input.get_action_strength("ui_right") - Input.get_action_strength("ui_left"),
		Input.get_action_strength("ui_down") - Input.get_action_strength("ui_up"))
	position += way.normalized() * speed * delta
	position = Vector2(clamp(position.x, 10, 790), clamp(position.y, 10, 490))
	scale = Vector2.ONE * radius / 9.0

func _draw() -> void:
	for ring in [26, 17]:
		draw_circle(Vector2.ZERO, ring, Color(0.85, 1, 0.4, 0.12))
	draw_circle(Vector2.ZERO, 9, Color(0.88, 1, 0.45))
