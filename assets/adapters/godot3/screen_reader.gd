# Lists the text and the buttons that are visible, for a snapshot.
extends Reference

const Values: GDScript = preload("values.gd")
const MAX_ITEM_COUNT: int = 100
const MAX_TEXT_LENGTH: int = 200


# Returns `texts` and `targets` for `nodes`, which are in the tree. `game` may be null.
static func read_screen(nodes: Array, game: Node) -> Dictionary:
	var texts: Array = []
	var targets: Array = []
	for node in nodes:
		if not (node is Control or node is TouchScreenButton) or not node.is_visible_in_tree():
			continue
		var text: String = _get_text(node)
		if text and texts.size() < MAX_ITEM_COUNT:
			texts.append(text)
		if game and node is BaseButton and not node.disabled and targets.size() < MAX_ITEM_COUNT:
			targets.append({"label": _get_label(node), "code": _print_click(node, game)})
		elif game and node is TouchScreenButton and targets.size() < MAX_ITEM_COUNT:
			var touch: String = '{0}.emit_signal("pressed")\n{0}.emit_signal("released")'
			targets.append({"label": node.name, "code": touch.format([_print_node(node, game)])})
	return {"texts": texts, "targets": targets}


static func _get_text(node: Node) -> String:
	if node is Label or node is RichTextLabel or node is Button or node is LinkButton:
		return Values.sanitize_text(node.text.left(MAX_TEXT_LENGTH)).strip_edges()
	return ""


static func _get_label(button: BaseButton) -> String:
	for node in [button] + button.get_children():
		if _get_text(node):
			return _get_text(node)
	return button.name


# Returns statements that emit the signals of a click, in the engine's order.
static func _print_click(button: BaseButton, game: Node) -> String:
	var expression: String = _print_node(button, game)
	var statements: PoolStringArray = PoolStringArray()
	if button.get_signal_connection_list("button_down"):
		statements.append('%s.emit_signal("button_down")' % expression)
	if button.toggle_mode:
		statements.append("%s.pressed = %s" % [expression, "true" if button.group else "not %s.pressed" % expression])
	if button.has_method("_pressed"):
		statements.append("%s._pressed()" % expression)
	statements.append('%s.emit_signal("pressed")' % expression)
	if button.get_signal_connection_list("button_up"):
		statements.append('%s.emit_signal("button_up")' % expression)
	return statements.join("\n")


# An automatic name differs between playouts, so such a node is reached by its index.
static func _print_node(node: Node, game: Node) -> String:
	if node == game:
		return "game"
	var path: String = str(game.get_path_to(node) if game.is_a_parent_of(node) else node.get_path())
	if not "@" in path:
		return 'game.get_node("%s")' % path.c_escape()
	return "%s.get_child(%d)" % [_print_node(node.get_parent(), game), node.get_index()]
