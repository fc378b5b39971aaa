; A later pattern wins over an earlier one. Each capture is a name that both Neovim and Helix colour,
; itself or by its prefix.

(identifier) @variable

((identifier) @variable.builtin
  (#any-of? @variable.builtin "this" "state" "config" "clock" "weather" "Math"))

; They share no name for a key. The second pattern is Neovim's: only there is `<` the start of a word.
(key) @variable.other.member
((key) @property
  (#match? @property "^.?<"))
(member name: (identifier) @variable.member)

(call function: (identifier) @function)
(call function: (member name: (identifier) @function.method))
(function name: (identifier) @function)
(command_name) @function

((command_name) @keyword
  (#any-of? @keyword "reads" "writes"))

(parameters (identifier) @variable.parameter)
(parameters (property key: (key) @variable.parameter))
(function parameter: (identifier) @variable.parameter)

(type (identifier) @type)
(generic name: (identifier) @type)

; Blocks

(kind) @keyword
(block (identifier) @type)

((kind) @function
  (#match? @function "^on[_A-Z]"))

(block
  (identifier) @function
  .
  (parameters))

(block
  (identifier) @keyword
  (#any-of? @keyword "using" "extends" "function"))

(trait_name) @attribute
(id) @label

; Literals

(number) @constant.numeric
(boolean) @constant.builtin.boolean
(null) @constant.builtin
(color) @string.special
[(string) (template)] @string
(escape) @constant.character.escape
(comment) @comment

; Keywords and signs

[
  "let" "const" "var" "if" "else" "for" "of" "while" "do" "switch" "case" "default" "try" "catch"
  "finally" "throw" "return" "import" "from" "export" "async" "await" "function"
  (break_statement)
  (continue_statement)
] @keyword

["and" "or" "not" "in" "as" "instanceof" "typeof" "delete" "new"] @keyword.operator

[
  "=" "+" "-" "*" "/" "%" "**" "++" "--" "!" "~" "&" "|" "^" "<<" ">>" ">>>" "&&" "||" "??"
  "==" "!=" "===" "!==" "<" "<=" ">" ">=" ".." "..." "?" "->" "→" "=>"
  (step)
  (compound_operator)
] @operator

["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ";" ":" "." "?."] @punctuation.delimiter
(type_arguments ["<" ">"] @punctuation.bracket)
(substitution ["${" "}"] @punctuation.special)
