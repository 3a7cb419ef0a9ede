# The `pad` that a script player's `play(game, pad)` receives. It collects one decision.
extends Reference

var direction: Vector2 = Vector2.ZERO
var button_mask: int = 0

var _host: Reference
var _input: Reference
var _controls: Array


func _init(host: Reference, input: Reference, controls: Array) -> void:
	_host = host
	_input = input
	_controls = controls


# `y` is 1 for up.
func steer(x: float, y: float) -> void:
	direction = Vector2(x, y)


func press(button: String) -> void:
	if button in _controls:
		button_mask |= 1 << _controls.find(button)


# Moves the pointer at once, with no delay.
func point(x: float, y: float) -> void:
	_input.move_pointer(Vector2(x, y))


func random() -> float:
	return _host.random()
