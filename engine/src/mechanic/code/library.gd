#: divide
# Dividing by zero would stop the script.
func divide(value, by):
	return value / by if by != 0.0 else value * INF
#: now
var first_frame = Engine.get_physics_frames()

func now():
	return float(Engine.get_physics_frames() - first_frame) / Engine.iterations_per_second
#: limit
func limit(value, low, high):
	return min(max(value, low), high)
#: clamp_each
func clamp_each(vector, low, high):
	return Vector2(limit(vector.x, low, high), limit(vector.y, low, high))
#: same
# Numbers that differ only by rounding count as equal.
func same(a, b):
	return abs(a - b) <= pow(2.0, -52.0) * (1.0 if a == 0.0 or b == 0.0 else max(abs(a), abs(b)))
#: above
func above(a, b):
	return a > b and not same(a, b)
#: below
func below(a, b):
	return a < b and not same(a, b)
#: round_half_away
func round_half_away(value):
	var whole = floor(abs(value))
	return sign(value) * (whole + 1.0 if abs(value) - whole >= 0.5 else whole)
#: check_finite
func check_finite(value):
	var is_valid = value * 0.0 == value - value
	assert(is_valid, "this value is NaN or infinite")
	return is_valid
#: finite
func finite(value):
	return value if check_finite(value) else 0.0
#: infinity_to_nan
func infinity_to_nan(value):
	return value + value * 0.0
#: strict_min
func strict_min(a, b):
	return min(a, b) + a * 0.0 + b * 0.0
#: strict_max
func strict_max(a, b):
	return max(a, b) + a * 0.0 + b * 0.0
#: strict_clamp
func strict_clamp(value, low, high):
	return strict_min(strict_max(value, low), high)
#: strict_clamp_each
func strict_clamp_each(vector, low, high):
	return Vector2(strict_clamp(vector.x, low, high), strict_clamp(vector.y, low, high))
#: strict_sign
func strict_sign(value):
	return sign(value) + value * 0.0
#: is_ordered
# Whether neither is NaN, and their order (-1, 0 or 1) is `first` or `second`.
func is_ordered(a, b, first, second):
	var order = 0.0 if a == b or a * 0.0 == b * 0.0 and same(a, b) else sign(a - b)
	return (a <= b or a > b) and (order == first or order == second)
#: dice
var dice = RandomNumberGenerator.new()

func _init():
	dice.randomize()
#: between
func between(low, high):
	return low + (high - low) * dice.randf()
#: chance
func chance(share):
	return dice.randf() < share
#: every
var counts = {}

func every(site, calls):
	counts[site] = fmod(counts.get(site, 0.0) + 1.0, max(round_half_away(calls), 1.0))
	return counts[site] == 0.0
#: cooldown
var ready_at = {}

func cooldown(game, site, seconds):
	if game.time < ready_at.get(site, 0.0):
		return false
	ready_at[site] = game.time + seconds
	return true
#: for_seconds
var undos = []
var effects_begun = 0

func for_seconds(game, seconds):
	effects_begun += 1
	return { "number": effects_begun, "due": game.time + seconds }

# Call this once a frame, to end the timed effects that are due.
func update(game):
	for at in range(undos.size() - 1, -1, -1):
		var undo = undos[at]
		if undo.due <= game.time:
			undos.remove(at)
			if is_instance_valid(undo.owner) and undo.field == "":
				undo.owner.destroy()
			elif is_instance_valid(undo.owner):
				undo.owner.set(undo.field, undo.old)
#: set_for
# An effect that is still on has its clock restarted, and does not stack.
func set_for(effect, owner, field, value):
	for known in undos:
		if known.owner == owner and known.field == field:
			if known.number == effect.number:
				owner.set(field, value)
			else:
				known.due = max(known.due, effect.due)
			return
	if owner.get(field) != value:
		undos.append({ "number": effect.number, "due": effect.due, "owner": owner, "field": field, "old": owner.get(field) })
		owner.set(field, value)
#: spawn_for
func spawn_for(effect, entity):
	undos.append({ "due": effect.due, "owner": entity, "field": "" })
	return entity
#: instances
func instances(node, scene):
	var has_script = node.get_script() and node.get_script().resource_path == scene
	var found = [node] if (node.filename == scene or has_script) and not node.is_queued_for_deletion() else []
	for child in node.get_children():
		found += instances(child, scene)
	return found
#: fill
func fill(game, node, fields):
	for name in fields:
		node.set(name, fields[name])
	if not node.is_inside_tree():
		game.call_deferred("add_child", node)
	return node
#: nearby
func nearby(nodes, centre, distance):
	var found = []
	for node in nodes:
		if node != centre and node.global_position.distance_to(centre.global_position) <= distance:
			found.append(node)
	return found
