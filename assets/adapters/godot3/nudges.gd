# Applies the request's `nudges`, each of which multiplies one number of the game or of each member of a kind.
extends Reference

const MemberTracker: GDScript = preload("member_tracker.gd")
const INTERVAL_TICKS: int = 6

var _playout: Object
var _nudges: Array = []


func _init(playout: Object) -> void:
	_playout = playout
	for definition in playout.request.nudges:
		var has_kind: bool = definition.get("kind") != null
		var nudge: Dictionary = {
			"writer": playout.compiler.compile_nudge("entity" + definition.path if has_kind else definition.path),
			"factor": definition.factor,
			"kind_index": int(definition.kind) if has_kind else -1,
			"member_tracker": MemberTracker.new(true),
		}
		_nudges.append(nudge)


func apply_nudges(tick: int) -> void:
	if tick % INTERVAL_TICKS != 0:
		return
	for nudge in _nudges:
		if nudge.kind_index >= 0:
			for member in nudge.member_tracker.find_new_members(_playout.kinds.get_members(nudge.kind_index)):
				nudge.writer.multiply(_playout.game, member, nudge.factor)
		elif tick == 0:
			nudge.writer.multiply(_playout.game, null, nudge.factor)
