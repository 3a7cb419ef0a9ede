# Parses a path such as `game.get_node("Ship").items[0].hp`, and prints statements that follow it without raising an
# error if something on the way is missing. Those statements run in a subclass of path_runtime.gd.
extends Reference

const CodeScanner: GDScript = preload("code_scanner.gd")
const PARAMETERS: Array = ["game", "entity", "source", "arg1", "arg2", "arg3", "arg4", "arg5", "arg6"]


# Returns the root's name followed by the text of each step, or an empty array if `expression` is not a path.
static func parse_path(expression: String) -> Array:
	var code: String = expression.strip_edges()
	var index: int = CodeScanner.skip_identifier(code, 0)
	var parts: Array = [code.left(index)]
	if not _is_root(parts[0]):
		return []
	while index < code.length():
		var end: int = -1
		if code[index] == "[":
			end = CodeScanner.skip_brackets(code, index)
		elif code[index] == ".":
			end = CodeScanner.skip_identifier(code, index + 1)
			if end < code.length() and code[end] == "(":
				end = CodeScanner.skip_brackets(code, end)
		if end <= index + 1:
			return []
		parts.append(code.substr(index, end - index))
		index = end
	return parts


# Returns indented statements that declare `value`, and leave in it the result of `parts` or null.
static func print_statements(parts: Array) -> String:
	var statements: String = "\tvar value = %s\n" % parts[0]
	for index in range(1, parts.size()):
		statements += "\tvalue = %s\n" % _print_step(parts[index])
	return statements


static func _is_root(identifier: String) -> bool:
	var setting: String = "autoload/" + identifier
	if ProjectSettings.has_setting(setting) and ProjectSettings.get_setting(setting).begins_with("*"):
		return true
	return identifier in PARAMETERS


static func _print_step(step: String) -> String:
	if step.begins_with("["):
		return "get_element(value, %s)" % step.substr(1, step.length() - 2)
	var member: String = step.substr(1, CodeScanner.skip_identifier(step, 1) - 1)
	var arguments: String = step.right(member.length() + 1)
	if member == "get_node":
		return "value.get_node_or_null%s if is_instance_valid(value) and value is Node else null" % arguments
	if member == "get_child":
		return "get_child_or_null(value, %s)" % arguments
	if arguments:
		return 'value.%s%s if can_call(value, "%s") else null' % [member, arguments, member]
	if member.begins_with("global_"):
		return 'null if is_outside_tree(value) else get_element(value, "%s")' % member
	return 'value.get("%s") if is_instance_valid(value) else get_element(value, "%s")' % [member, member]
