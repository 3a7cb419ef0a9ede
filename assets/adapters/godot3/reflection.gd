# Observes a playout to answer `reflect`: the fields and methods of the game and of each kind.
extends Reference

const Values: GDScript = preload("values.gd")
# The engine's own properties that a mechanic might use.
const ENGINE_PROPERTIES: Array = [
	"position", "rotation", "scale", "linear_velocity", "angular_velocity", "gravity_scale", "wait_time"
]
const TYPE_NAMES: Dictionary = {TYPE_INT: "number", TYPE_REAL: "number", TYPE_BOOL: "bool", TYPE_VECTOR2: "vector"}

var _playout: Object
var _game: Dictionary = _create_owner("game")
var _kinds: Array = []


func _init(playout: Object) -> void:
	_playout = playout
	for kind in playout.setup.kinds:
		_kinds.append(_create_owner(kind.name))


func observe_game() -> void:
	for index in _playout.setup.fields.size():
		_record_field(_game, _playout.setup.fields[index].name, _playout.fields.read_value(index))
	if _playout.game:
		_record_class(_game, _playout.game)
	for kind_index in _kinds.size():
		var owner: Dictionary = _kinds[kind_index]
		for member in _playout.kinds.get_members(kind_index):
			if member is Object:
				_record_class(owner, member)
			if member is Object or member is Dictionary:
				for field_name in owner.property_names if member is Object else member:
					if field_name is String and not owner.fields.has(field_name):
						_record_field(owner, field_name, member.get(field_name))


func build_report() -> Dictionary:
	var kinds: Array = []
	for owner in _kinds:
		kinds.append(_build_owner_report(owner))
	return {"game": _build_owner_report(_game), "kinds": kinds}


func _create_owner(owner_name: String) -> Dictionary:
	return {"name": owner_name, "fields": {}, "methods": {}, "property_names": {}, "classes": {}}


func _build_owner_report(owner: Dictionary) -> Dictionary:
	return {"name": owner.name, "fields": owner.fields.values(), "methods": owner.methods.values()}


func _record_class(owner: Dictionary, object: Object) -> void:
	var script: Script = Values.get_game_script(object)
	if owner.classes.has([object.get_class(), script]):
		return
	owner.classes[[object.get_class(), script]] = true
	for property in object.get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE or property.name in ENGINE_PROPERTIES:
			owner.property_names[property.name] = true
	for method in object.get_method_list() if script else []:
		if method.flags & METHOD_FLAG_FROM_SCRIPT:
			owner.methods[method.name] = {"name": method.name, "values": method.args.size()}


# Keeps the field's first value, or a vector's first length.
func _record_field(owner: Dictionary, field_name: String, value) -> void:
	if owner.fields.has(field_name) or not TYPE_NAMES.has(typeof(value)):
		return
	var number: float = value.length() if value is Vector2 else float(value)
	owner.fields[field_name] = {
		"name": Values.sanitize_text(field_name),
		"type": TYPE_NAMES[typeof(value)],
		"value": number if Values.is_finite(number) else 0.0,
	}
