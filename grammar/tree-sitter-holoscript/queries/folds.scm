[(body) (list) (arguments) (template) (comment)] @fold
