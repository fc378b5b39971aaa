; Each node has Helix's capture, then Neovim's.

[(body) (list) (parentheses) (parameters) (arguments) (import_list)] @indent @indent.begin

["}" "]" ")"] @outdent @indent.branch @indent.end
