# Scans GDScript text. RegEx is not used, since Godot 3.2 logs an error for each search with a recent PCRE2.
extends Reference

const IDENTIFIER_CHARACTERS: String = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
const QUOTES: String = "\"'"


# Returns the index after the identifier that starts at `start`, which may also contain `extra_characters`.
static func skip_identifier(code: String, start: int, extra_characters: String = "") -> int:
	var index: int = start
	while index < code.length() and code[index] in IDENTIFIER_CHARACTERS + extra_characters:
		index += 1
	return index


# Returns the index after the string literal that starts at `start`.
static func skip_string(code: String, start: int) -> int:
	var index: int = start + 1
	while index < code.length() and code[index] != code[start]:
		index += 2 if code[index] == "\\" else 1
	return index + 1


# Returns the index after the bracket that closes the one at `start`, or -1.
static func skip_brackets(code: String, start: int) -> int:
	var depth: int = 0
	var index: int = start
	while index < code.length():
		if code[index] in QUOTES:
			index = skip_string(code, index)
			continue
		depth += int(code[index] in "([{") - int(code[index] in ")]}")
		index += 1
		if depth == 0:
			return index
	return -1


# Replaces `$Node` with `game.get_node("Node")`, outside string literals.
static func expand_node_shorthand(code: String) -> String:
	var index: int = 0 if "$" in code else code.length()
	while index < code.length():
		if code[index] == "$" and index + 1 < code.length():
			var is_quoted: bool = code[index + 1] in QUOTES
			var end: int = skip_string(code, index + 1) if is_quoted else skip_identifier(code, index + 1, "/")
			var path: String = code.substr(index + 1, end - index - 1)
			code = code.left(index) + "game.get_node(%s)" % (path if is_quoted else '"%s"' % path) + code.right(end)
		index = skip_string(code, index) if code[index] in QUOTES else index + 1
	return code


# Returns the variables of `source` whose getters might have side effects: all but a `return` that makes no call.
static func list_impure_variables(source: String) -> Array:
	var variables: Array = []
	for line in source.split("\n") if "setget" in source else []:
		var declaration: String = line.split("#")[0]
		var accessors: PoolStringArray = declaration.right(declaration.find("setget")).split(",")
		if not "var " in declaration or not "setget" in declaration or accessors.size() < 2:
			continue
		var function_index: int = source.find("func %s(" % accessors[1].strip_edges())
		var body: String = source.right(source.find(":", max(function_index, 0)) + 1).strip_edges()
		if function_index < 0 or not body.begins_with("return ") or "(" in body.split("\n", true, 1)[0]:
			var rest: String = declaration.right(declaration.find("var ") + 4).strip_edges()
			variables.append(rest.left(skip_identifier(rest, 0)))
	return variables
