# Finds the members that a kind has gained since the last call.
extends Reference

var _remembers_removed: bool
var _known_ids: Dictionary = {}
# Dictionaries have no id, but compare by identity.
var _known_dictionaries: Array = []
var _plain_value_count: int = 0


# If `remembers_removed` is true, an object that leaves the kind and returns is not new.
func _init(remembers_removed: bool) -> void:
	_remembers_removed = remembers_removed


func find_new_members(members: Array) -> Array:
	var new_members: Array = []
	var ids: Dictionary = _known_ids if _remembers_removed else {}
	var dictionaries: Array = []
	var plain_value_count: int = 0
	for member in members:
		var is_new: bool
		if member is Object:
			is_new = not _known_ids.has(member.get_instance_id())
			ids[member.get_instance_id()] = true
		elif member is Dictionary:
			is_new = not _known_dictionaries.has(member)
			dictionaries.append(member)
		else:
			plain_value_count += 1
			is_new = plain_value_count > _plain_value_count
		if is_new:
			new_members.append(member)
	_known_ids = ids
	_known_dictionaries = dictionaries
	_plain_value_count = plain_value_count
	return new_members
