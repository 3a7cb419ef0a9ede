# Finds the members of the manifest's kinds, and their positions.
extends Reference

const Values: GDScript = preload("values.gd")

var indices_by_name: Dictionary = {}
# For each kind: its members if they need no evaluation or filter, and otherwise null. Do not change these arrays.
var fixed_lists: Array = []

var _playout: Object
# For each kind: `nodes` (an array) or `path`, and `where`, `x` and `y`. An expression that is absent is null.
var _kinds: Array = []
var _has_position_expression: Array = []


func _init(playout: Object) -> void:
	_playout = playout
	for definition in playout.setup.kinds:
		var kind: Dictionary = {"nodes": null, "path": null, "many": definition.get("many") == true}
		if not definition.path:
			kind.nodes = [{}]
		elif definition.path.begins_with("res://"):
			kind.nodes = playout.node_index.watch_file(definition.path)
		else:
			kind.path = playout.compiler.compile_expression(definition.path)
		for key in ["where", "x", "y"]:
			var expression = definition.get(key)
			kind[key] = playout.compiler.compile_expression(expression, "game, entity") if expression else null
		indices_by_name[definition.name] = _kinds.size()
		fixed_lists.append(null if kind.where else kind.nodes)
		_has_position_expression.append(kind.x or kind.y)
		_kinds.append(kind)


# Returns the members that are valid, in the tree and accepted by `where`.
func get_members(kind_index: int) -> Array:
	var kind: Dictionary = _kinds[kind_index]
	var members = kind.nodes
	if kind.path:
		var value = kind.path.evaluate(_playout.game) if _playout.game else null
		if is_instance_valid(value):
			members = [] if value is Node and not value.is_inside_tree() else [value]
		else:
			members = _list_members(value, kind.many)
	if not kind.where:
		return members
	var accepted: Array = []
	for member in members if _playout.game else []:
		if kind.where.evaluate(_playout.game, member):
			accepted.append(member)
	return accepted


# Returns the member's position, or null if it has none that is finite.
func get_position(kind_index: int, member):
	var position = null
	if _has_position_expression[kind_index]:
		position = _evaluate_position(_kinds[kind_index], member)
	elif member is Node2D:
		position = member.global_position
	# The difference is NaN for a component that is NaN or infinite.
	return position if position != null and position - position == Vector2.ZERO else null


# Appends to `positions` the finite position of each of the kind's members other than `excluded_member`.
func append_positions(kind_index: int, excluded_member, positions: Array) -> void:
	var members = fixed_lists[kind_index]
	var has_expression: bool = _has_position_expression[kind_index]
	for member in get_members(kind_index) if members == null else members:
		if typeof(member) == typeof(excluded_member) and member == excluded_member:
			continue
		var is_direct: bool = not has_expression and member is Node2D
		var position = member.global_position if is_direct else get_position(kind_index, member)
		if position != null and position - position == Vector2.ZERO:
			positions.append(position)


func _evaluate_position(kind: Dictionary, member):
	if not _playout.game:
		return null
	var x = kind.x.evaluate(_playout.game, member) if kind.x else 0.0
	var y = kind.y.evaluate(_playout.game, member) if kind.y else 0.0
	return Vector2(x, y) if Values.is_number(x) and Values.is_number(y) else null


func _list_members(value, is_list: bool) -> Array:
	var type: int = typeof(value)
	if type == TYPE_DICTIONARY and not is_list or type == TYPE_VECTOR2 or type == TYPE_VECTOR3:
		return [value]
	var members: Array = []
	if type >= TYPE_DICTIONARY:
		for element in value.values() if type == TYPE_DICTIONARY else value:
			if is_instance_valid(element):
				if not element is Node or element.is_inside_tree():
					members.append(element)
			elif typeof(element) != TYPE_OBJECT and element != null:
				members.append(element)
	return members
