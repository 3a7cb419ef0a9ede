# The start of every printed player. Tinker sets the rate, and appends the function that uses these.
extends Reference

const DECISIONS_PER_SECOND = 1.0
const MAX_KIND_COUNT: int = 1024

var host: Object
var pointer = null
var previous_positions: Dictionary = {}
var positions: Dictionary = {}


func forget_positions() -> void:
	previous_positions = positions
	positions = {}


func measure_velocity(entity, kind: float, position: Vector2) -> Vector2:
	# A dictionary or a vector has no identity, so such members of one kind share a key.
	var key: int = (entity.get_instance_id() if is_instance_valid(entity) else 0) * MAX_KIND_COUNT + int(kind)
	positions[key] = position
	return (position - previous_positions.get(key, position)) * DECISIONS_PER_SECOND


func sum_pending() -> Vector2:
	var sum: Vector2 = Vector2.ZERO
	for pending in host.pending:
		var mask: int = int(pending)
		sum += Vector2((mask >> 1 & 1) - (mask & 1), (mask >> 2 & 1) - (mask >> 3 & 1))
	return sum
