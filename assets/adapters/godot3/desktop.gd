# Replacements for the OS calls that open another program or block on a dialog. See rewrites.json.
extends Reference


static func shell_open(_uri: String) -> int:
	return OK


static func alert(text: String, title: String = "Alert!") -> void:
	print("%s: %s" % [title, text])
