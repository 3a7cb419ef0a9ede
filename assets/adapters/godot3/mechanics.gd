# Runs the installed mechanics, and measures how much they spawn and how far they multiply the numbers that they write.
extends Reference

const Values: GDScript = preload("values.gd")
const MAX_NODE_COUNT: int = 20000
const BASE_SPAWN_LIMIT: int = 200
const SPAWN_LIMIT_PER_SECOND: int = 20
# A number counts as growing once mechanics have raised it to this many new peaks.
const MIN_PEAK_COUNT: int = 3
const MAX_GROWTH: float = 1e12

var has_generator: bool = false
var has_update: bool = false

var _playout: Object
var _mechanics: Array = []
# For each of the installation's `writes`: its `name`, and a `reader` if it is a field of the game.
var _writes: Array = []
var _peaks_by_name: Dictionary = {}
var _growth: float = 1.0
var _spawn_count: int = 0


func _init(playout: Object) -> void:
	_playout = playout
	for source in playout.session.installation.mechanics:
		var script: GDScript = playout.compiler.compile_script(source, "the mechanic")
		if script:
			_mechanics.append(_create_mechanic(script))
	for write in playout.session.installation.get("writes", []):
		var reader: Reference = playout.compiler.compile_expression(write.path) if write.get("path") else null
		_writes.append({"name": write.name, "reader": reader})


func update_mechanics() -> void:
	for mechanic in _mechanics:
		if mechanic.has_method("update"):
			mechanic.update(_playout.game)


func call_handler(handler: String, values: Array) -> void:
	for mechanic in _mechanics:
		if not mechanic.has_method(handler) or _playout.is_over:
			continue
		var old_magnitudes: Array = _read_magnitudes(values)
		var object_count: float = Performance.get_monitor(Performance.OBJECT_COUNT)
		mechanic.callv(handler, [_playout.game] + values)
		if Performance.get_monitor(Performance.OBJECT_COUNT) > object_count:
			_count_spawn()
		var new_magnitudes: Array = _read_magnitudes(values)
		for index in new_magnitudes.size():
			_record_change(new_magnitudes[index][0], old_magnitudes[index][1], new_magnitudes[index][1])


func write_outcome(outcome: Dictionary) -> void:
	outcome.growth = _growth
	outcome.spawns = _spawn_count


func _create_mechanic(script: GDScript) -> Object:
	var mechanic: Object = script.new()
	for property in script.get_script_property_list():
		if mechanic.get(property.name) is RandomNumberGenerator:
			mechanic.get(property.name).seed = int(_playout.request.seeds.mechanic)
			has_generator = true
	has_update = has_update or mechanic.has_method("update")
	return mechanic


func _count_spawn() -> void:
	_spawn_count += 1
	var limit: float = BASE_SPAWN_LIMIT + SPAWN_LIMIT_PER_SECOND * _playout.tree.get_tick() / _playout.setup.tick_rate
	if _spawn_count > limit or _playout.tree.get_node_count() > MAX_NODE_COUNT:
		_playout.fail("the mechanic floods the game with spawns")


# Returns a name and a magnitude for each written field of the game and of `values`.
func _read_magnitudes(values: Array) -> Array:
	var magnitudes: Array = []
	for write in _writes:
		if write.reader:
			magnitudes.append([write.name, Values.get_magnitude(write.reader.evaluate(_playout.game))])
			continue
		for value in values:
			var has_fields: bool = is_instance_valid(value) or typeof(value) == TYPE_DICTIONARY
			magnitudes.append([write.name, Values.get_magnitude(value.get(write.name)) if has_fields else 0.0])
	return magnitudes


func _record_change(field_name: String, old_magnitude: float, new_magnitude: float) -> void:
	if not Values.is_finite(new_magnitude):
		if Values.is_finite(old_magnitude):
			_playout.fail("`%s` became NaN or infinite" % field_name)
	elif new_magnitude > old_magnitude:
		if not _peaks_by_name.has(field_name):
			var base: float = old_magnitude if old_magnitude > 0.0 else new_magnitude
			_peaks_by_name[field_name] = {"base": base, "highest": 0.0, "count": 0}
		var peaks: Dictionary = _peaks_by_name[field_name]
		if new_magnitude > peaks.highest:
			peaks.highest = new_magnitude
			peaks.count += 1
		if peaks.count >= MIN_PEAK_COUNT:
			_growth = clamp(peaks.highest / peaks.base, _growth, MAX_GROWTH)
