# Fires the manifest's hooks: from signals, from the game's own calls, and from polled triggers.
extends Reference

const HookReceiver: GDScript = preload("hook_receiver.gd")
const MemberTracker: GDScript = preload("member_tracker.gd")
const SignalRelay: GDScript = preload("signal_relay.gd")
const Values: GDScript = preload("values.gd")
const VALUE_PARAMETERS: String = "game, source, arg1, arg2, arg3, arg4, arg5, arg6"
const NO_ARGUMENTS: Array = [null, null, null, null, null, null]
const MAX_CALLS_PER_HOOK: int = 200

# Whether `poll_triggers` must be called on each tick.
var is_polled: bool = false
# Whether a hook listens to the members of an array, which `connect_list_signals` must look through.
var has_list_sources: bool = false

var _playout: Object
var _hooks: Array = []
var _polled_hooks: Array = []
var _hooks_by_file: Dictionary = {}
var _firings: Array = []
var _calls: Array = []


class Hook:
	extends Reference
	var index: int
	var definition: Dictionary
	var value_readers: Array = []
	var fired_count: int = 0
	var call_count: int = 0
	var signal_name: String
	# The kind that emits the signal or that `appears` names, or -1.
	var kind_index: int = -1
	# Evaluates the signal's source, or the number of `rises` or `falls`.
	var reader: Reference
	# By the instance id of the source.
	var relays: Dictionary = {}
	var previous_number = null
	var member_tracker: Reference


func _init(playout: Object) -> void:
	_playout = playout
	for definition in playout.setup.hooks:
		_hooks.append(_create_hook(definition))
	is_polled = not _polled_hooks.empty()
	if _hooks_by_file:
		playout.node_index.connect("node_listed", self, "_on_node_listed")
	var root: Viewport = playout.tree.root
	root.set_script(HookReceiver)
	root.add_to_group("tinker")
	root.connect("hook_called", self, "_on_hook_called")


# Connects the signals of sources that paths lead to. A source is never connected twice.
func connect_scene_signals() -> void:
	if not _playout.game:
		return
	for hook in _hooks:
		if hook.signal_name and hook.reader:
			_connect_source(hook, hook.reader.evaluate(_playout.game))
	connect_list_signals()


func connect_list_signals() -> void:
	for hook in _hooks:
		if hook.signal_name and hook.kind_index >= 0:
			for member in _playout.kinds.get_members(hook.kind_index):
				_connect_member(hook, member)


# Faults the playout if a hook's path has led to no signal.
func check_signal_sources() -> void:
	for hook in _hooks:
		if hook.signal_name and hook.reader and not hook.relays:
			_report_missing_signal(hook)


func poll_triggers(tick: int) -> void:
	for hook in _polled_hooks:
		if hook.member_tracker:
			for member in hook.member_tracker.find_new_members(_playout.kinds.get_members(hook.kind_index)):
				if tick > 0:
					_fire_hook(hook, [member])
		elif hook.reader:
			_poll_number(hook)
		elif tick > 0 and tick % int(max(hook.definition.every_ticks, 1)) == 0:
			fire_with_arguments(hook.index, null, NO_ARGUMENTS)


# Fires a hook with its `values`, which may use `source` and the six `arguments`.
func fire_with_arguments(hook_index: int, source: Object, arguments: Array) -> void:
	if _playout.is_over:
		return
	_playout.refresh_game()
	var values: Array = []
	for reader in _hooks[hook_index].value_readers:
		values.append(reader.callv("evaluate", [_playout.game, source] + arguments))
	_fire_hook(_hooks[hook_index], values)


func write_outcome(outcome: Dictionary) -> void:
	outcome.fired = []
	for hook in _hooks:
		outcome.fired.append(hook.fired_count)
	outcome.firings = _firings
	if _playout.snapshots:
		outcome.calls = _calls


func _create_hook(definition: Dictionary) -> Hook:
	var hook: Hook = Hook.new()
	hook.index = _hooks.size()
	hook.definition = definition
	for expression in definition["values"] if definition.get("values") and not definition.get("appears") else []:
		hook.value_readers.append(_playout.compiler.compile_expression(expression, VALUE_PARAMETERS))
	if definition.get("signal"):
		_parse_signal_path(hook, definition["signal"])
	elif definition.get("rises") or definition.get("falls"):
		var expression: String = definition.rises if definition.get("rises") else definition.falls
		hook.reader = _playout.compiler.compile_expression(expression)
		_polled_hooks.append(hook)
	elif _playout.kinds.indices_by_name.has(definition.get("appears")):
		hook.kind_index = _playout.kinds.indices_by_name[definition.appears]
		hook.member_tracker = MemberTracker.new(false)
		_polled_hooks.append(hook)
	elif definition.get("every_ticks"):
		_polled_hooks.append(hook)
	return hook


func _parse_signal_path(hook: Hook, signal_path: String) -> void:
	var separator_index: int = signal_path.rfind(".")
	var source: String = signal_path.left(separator_index) if separator_index > 0 else "game"
	hook.signal_name = signal_path.right(separator_index + 1)
	var kind_index: int = _playout.kinds.indices_by_name.get(source, -1)
	var path: String = _playout.setup.kinds[kind_index].path if kind_index >= 0 else source
	if path.begins_with("res://"):
		_playout.node_index.watch_file(path)
		_hooks_by_file[path] = _hooks_by_file.get(path, []) + [hook]
	elif kind_index >= 0:
		hook.kind_index = kind_index
		has_list_sources = true
	else:
		var is_unknown_name: bool = source.is_valid_identifier() and not _playout.compiler.is_path(source)
		hook.reader = _playout.compiler.compile_expression("null" if is_unknown_name else source)


# Returns whether `source` has the signal. The connection is deferred, so that the game has finished setting up what it
# spawned, and a mechanic may change the physics state.
func _connect_source(hook: Hook, source) -> bool:
	if not is_instance_valid(source) or not source.has_signal(hook.signal_name):
		return false
	if not hook.relays.has(source.get_instance_id()):
		var relay: Reference = SignalRelay.new(_playout, hook.index, source)
		hook.relays[source.get_instance_id()] = relay
		source.connect(hook.signal_name, relay, "relay_signal", [], CONNECT_DEFERRED)
	return true


func _connect_member(hook: Hook, member) -> void:
	if not _connect_source(hook, member):
		_report_missing_signal(hook)


func _report_missing_signal(hook: Hook) -> void:
	if not _playout.snapshots:
		_playout.fail("there is no signal `%s` once the game has loaded" % hook.definition["signal"])


func _poll_number(hook: Hook) -> void:
	var number = Values.to_number(hook.reader.evaluate(_playout.game)) if _playout.game else null
	var previous = hook.previous_number
	hook.previous_number = number
	if number != null and previous != null:
		if number > previous if hook.definition.get("rises") else number < previous:
			fire_with_arguments(hook.index, null, NO_ARGUMENTS)


func _fire_hook(hook: Hook, values: Array) -> void:
	if _playout.is_over:
		return
	for value in values:
		if Values.is_freed(value):
			return
	if _playout.snapshots and hook.call_count < MAX_CALLS_PER_HOOK:
		_record_call(hook, values)
	if _playout.is_in_menu:
		return
	hook.fired_count += 1
	if _playout.request.get("stride"):
		_firings.append([_playout.tree.get_tick(), hook.definition.name])
	if _playout.can_run_mechanics() and not values.has(null):
		_playout.mechanics.call_handler(hook.definition.handler, values)


func _record_call(hook: Hook, values: Array) -> void:
	hook.call_count += 1
	var tick: int = _playout.tree.get_tick()
	var row: Array = [tick, hook.index, "play"]
	if _playout.is_in_menu:
		row = [tick - _playout.first_tick, hook.index, "menu"]
	for value in values:
		row.append(_playout.snapshots.get_object_id(value) if value is Object else 0)
	_calls.append(row)


func _on_node_listed(node: Node, path: String) -> void:
	for hook in _hooks_by_file.get(path, []):
		_connect_member(hook, node)


# A hook that the manifest does not declare is ignored.
func _on_hook_called(hook_name: String, values: Array) -> void:
	for hook in _hooks:
		if hook.definition.name == hook_name and not _playout.is_over:
			_playout.refresh_game()
			_fire_hook(hook, values)
