# Samples entities' positions for the outcome's `track`, `extents`, `trace` and `entities`.
extends Reference

const EXTENTS_INTERVAL_TICKS: int = 60

var _kinds: Reference
var _kind_count: int
# -1 if there is no avatar.
var _avatar_index: int
var _track: Array = []
var _extents: Array = []
var _trace: int = 0


func _init(playout: Object) -> void:
	_kinds = playout.kinds
	_kind_count = playout.setup.kinds.size()
	_avatar_index = _kinds.indices_by_name.get(playout.setup.get("avatar"), -1)


# Call this on every 12th tick.
func sample_positions(tick: int) -> void:
	var avatar = null
	var avatar_position = null
	var members = _kinds.get_members(_avatar_index) if _avatar_index >= 0 else null
	if members:
		avatar = members[0]
		avatar_position = _kinds.get_position(_avatar_index, avatar)
		if avatar_position != null:
			_track.append(avatar_position.x)
			_track.append(avatar_position.y)
	if tick % EXTENTS_INTERVAL_TICKS != 0:
		return
	var positions: Array = _get_positions(avatar)
	_trace = hash([_trace, avatar_position, positions])
	if avatar_position != null and positions:
		var bounds: Rect2 = Rect2(positions[0], Vector2.ZERO)
		for position in positions:
			bounds = bounds.expand(position)
		for point in [avatar_position, bounds.position, bounds.end]:
			_extents.append(point.x)
			_extents.append(point.y)


func write_outcome(outcome: Dictionary) -> void:
	outcome.entities = 0
	for kind_index in _kind_count:
		for member in _kinds.get_members(kind_index):
			outcome.entities += 1
			if member is Spatial:
				_trace = hash([_trace, member.global_transform.origin])
	outcome.trace = str(hash([_trace, _get_positions(null)]))
	outcome.track = _track
	outcome.extents = _extents


func _get_positions(excluded_member) -> Array:
	var positions: Array = []
	for kind_index in _kind_count:
		_kinds.append_positions(kind_index, excluded_member, positions)
	return positions
