# Compiles the code that Tinker sends, and caches the results across playouts.
#
# `label` names the code in the `failed` signal. After a failure each function returns an object that does nothing,
# except `compile_script`, which returns null.
extends Reference

signal failed(message)

const CodeScanner: GDScript = preload("code_scanner.gd")
const SafePath: GDScript = preload("safe_path.gd")
const HEADER: String = 'extends "res://tinker_adapter/path_runtime.gd"\n'
const MAX_CACHE_SIZE: int = 2000
const NUDGE_STATEMENTS: String = """	if typeof(value) == TYPE_INT:
		{path} = int(round(value * factor))
	elif typeof(value) in [TYPE_REAL, TYPE_VECTOR2, TYPE_VECTOR3]:
		{path} = value * factor
"""

var _cache: Dictionary = {}


func compile_script(source: String, label: String) -> GDScript:
	if _cache.has(source):
		return _cache[source]
	var script: GDScript = GDScript.new()
	script.source_code = source
	if script.reload() != OK:
		emit_signal("failed", "%s does not compile" % label)
		return null
	_store(source, script)
	return script


# Returns an object with `evaluate(parameters)`. If `expression` is a path, a missing step makes the result null.
# `step_offset` is -1 to stop at the owner of a path's last step.
func compile_expression(expression: String, parameters: String = "game", step_offset: int = 0) -> Reference:
	var key: Array = [expression, parameters, step_offset]
	if _cache.has(key):
		return _cache[key]
	var code: String = CodeScanner.expand_node_shorthand(expression)
	var parts: Array = SafePath.parse_path(code)
	var body: String = "\treturn (%s)\n" % code
	if parts:
		parts.resize(int(max(parts.size() + step_offset, 1)))
		body = SafePath.print_statements(parts) + "\treturn value\n"
	return _compile_function(key, "evaluate(%s)" % parameters, body, "`%s`" % expression)


# Returns an object with `evaluate(game)`, which gives "won", "lost" or null.
func compile_ending(won: String, lost: String) -> Reference:
	var key: Array = ["ending", won, lost]
	if _cache.has(key):
		return _cache[key]
	var body: String = '\tif (%s):\n\t\treturn "won"\n' % won if won else ""
	body += '\tif (%s):\n\t\treturn "lost"\n' % lost if lost else ""
	body = CodeScanner.expand_node_shorthand(body) + "\treturn null\n"
	return _compile_function(key, "evaluate(game)", body, "`won` or `lost`")


# Returns an object with `multiply(game, entity, factor)`, which does nothing if `path` has no numeric value.
func compile_nudge(path: String) -> Reference:
	var key: Array = ["nudge", path]
	if _cache.has(key):
		return _cache[key]
	var code: String = CodeScanner.expand_node_shorthand(path)
	var parts: Array = SafePath.parse_path(code)
	var body: String = SafePath.print_statements(parts if parts else [code]) + NUDGE_STATEMENTS.format({"path": code})
	return _compile_function(key, "multiply(game, entity, factor)", body, "the nudge of `%s`" % path)


# Runs statements, if `code` is not null. Godot's log names the function, so `label` must be an identifier.
func run_code(code, label: String, game: Node) -> void:
	if not code:
		return
	var key: Array = ["code", label, code]
	var runner: Reference = _cache.get(key)
	if not runner:
		# Godot rejects a block that is indented with both tabs and spaces.
		var indent: String = "    " if "\n " in code else "\t"
		var body: String = indent + CodeScanner.expand_node_shorthand(code + "\npass").replace("\n", "\n" + indent) + "\n"
		runner = _compile_function(key, label + "(game)", body, "`%s`" % label)
	runner.call(label, game)


# Returns whether `compile_expression` guards `expression` against missing steps.
func is_path(expression: String) -> bool:
	var key: Array = ["is_path", expression]
	if not _cache.has(key):
		_store(key, not SafePath.parse_path(CodeScanner.expand_node_shorthand(expression)).empty())
	return _cache[key]


func _compile_function(key: Array, signature: String, body: String, label: String) -> Reference:
	var script: GDScript = compile_script("%sfunc %s:\n%s" % [HEADER, signature, body], label)
	if not script:
		return compile_script("func %s:\n\treturn null\n" % signature, label).new()
	_store(key, script.new())
	return _cache[key]


func _store(key, value) -> void:
	if _cache.size() >= MAX_CACHE_SIZE:
		_cache.clear()
	_cache[key] = value
