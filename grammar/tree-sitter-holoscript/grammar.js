/**
 * @file HoloScript for tree-sitter. No word is reserved and separators are optional, so the scanner
 * (src/scanner.c) looks ahead to tell a key, a block's kind and a command from a plain name.
 */
/// <reference types="tree-sitter-cli/dsl" />

// A letter of any script: all beyond ASCII but spaces, punctuation, arrows and other symbols.
const LETTER = String.raw`A-Za-z_$\u00B5\u00C0-\u1FFF\u200C-\u200D\u2C00-\u2FFF\u3005-\uFEFC\uFF21-\u{10FFFF}`;
const TAIL = `[${LETTER}0-9]`;

/** From the loosest to the tightest. */
const BINARY_OPERATORS = [
  ["->", "→", "=>"],
  ["??"],
  ["||", "or"],
  ["&&", "and"],
  ["|"],
  ["^"],
  ["&"],
  ["==", "!=", "===", "!=="],
  ["<", "<=", ">", ">=", "in", "instanceof", "as"],
  [".."],
  ["<<", ">>", ">>>"],
  ["+", "-"],
  ["*", "/", "%"],
  ["**"],
];

const PREC = {
  item: -1,
  assignment: 1,
  binary: 2,
  unary: 2 + BINARY_OPERATORS.length,
  link: 3 + BINARY_OPERATORS.length,
};

const PREFIX_WORDS = ["not", "typeof", "delete", "await", "new"];
const LET = choice("let", "const", "var");

/** @param {RuleOrLiteral} element */
const elements = (element) => repeat(choice(element, ","));

/** @param {GrammarSymbols<string>} $ */
const pattern = ($) => field("pattern", choice($.identifier, $.list, $.body));

/** @param {GrammarSymbols<string>} $ */
const annotation = ($) => optional(seq(":", field("type", $._type)));

/**
 * Text up to a delimiter, in which nothing is a comment.
 * @param {RegExp} text
 */
const verbatim = (text) => token.immediate(prec(1, text));

/**
 * A piece of a string. The scanner never gives `_in_text`, which only tells it to stay out.
 * @param {GrammarSymbols<string>} $
 * @param {RegExp} text
 */
const content = ($, text) => choice(verbatim(text), $.escape, $._in_text);

export default grammar({
  name: "holoscript",

  word: ($) => $.identifier,

  extras: ($) => [/[\s\u00A0\u2000-\u200B\u202F\u205F\u3000\uFEFF]/, $.comment],

  // In the order of `enum Symbol` in the scanner. Each one that can follow an expression multiplies
  // the states of the parser.
  externals: ($) => [
    $.key,
    $.kind,
    $.command_name,
    $._keyword_as_name,
    $._default_label,
    $._same_line_paren,
    $._parameters_paren,
    $._type_angle,
    $._postfix_step,
    $._percent,
    $._before_argument,
    $._before_literal,
    $._before_result,
    $._before_trait_body,
    $.comment,
    $._in_text,
    $._error_recovery,
  ],

  supertypes: ($) => [$._expression],

  rules: {
    source_file: ($) => optional($._items),

    _items: ($) => prec.right(repeat1(choice($._item, ",", ";"))),

    _item: ($) =>
      prec(
        PREC.item,
        choice(
          $.property,
          $.block,
          $.command,
          $.let_statement,
          $.if_statement,
          $.for_statement,
          $.for_each_statement,
          $.while_statement,
          $.do_statement,
          $.switch_statement,
          $.case_label,
          $.try_statement,
          $.throw_statement,
          $.return_statement,
          $.break_statement,
          $.continue_statement,
          $.import_statement,
          $.export_statement,
          $._element,
        ),
      ),

    body: ($) => seq("{", optional($._items), "}"),

    property: ($) =>
      seq(field("key", $.key), optional("?"), ":", field("value", choice($.qualified, $._element))),

    block: ($) => seq(field("kind", $.kind), repeat($._header_part), field("body", $.body)),

    _header_part: ($) =>
      choice(
        $.identifier,
        $.string,
        $.number,
        alias($.color, $.id),
        alias($._header_trait, $.trait),
        $.parameters,
        prec.right(seq(":", optional(field("type", $._type)))),
        ".",
        "->",
        "→",
        "=>",
      ),

    _header_trait: ($) =>
      seq($._trait_head, optional(seq($._before_trait_body, field("body", $.body)))),

    parameters: ($) => seq(choice("(", alias($._same_line_paren, "(")), optional($._items), ")"),

    trait: ($) =>
      prec.right(
        seq(
          $._trait_head,
          repeat(
            seq($._before_literal, field("value", choice($.string, $.number, $.color, $.list))),
          ),
          optional(choice(field("body", $.body), seq(":", field("value", $._element)))),
        ),
      ),

    _trait_head: ($) =>
      prec.right(
        seq(
          field("name", $.trait_name),
          optional(field("arguments", alias($._trait_arguments, $.arguments))),
        ),
      ),

    _trait_arguments: ($) => seq(alias($._same_line_paren, "("), optional($._items), ")"),

    command: ($) =>
      prec.right(
        seq(
          field("name", $.command_name),
          repeat1(seq($._before_argument, choice($.property, $._element))),
        ),
      ),

    // A comma may also end the statement, so a binding after one is read as the next item.
    let_statement: ($) =>
      prec.right(
        seq(LET, pattern($), annotation($), optional(seq("=", field("value", $._element)))),
      ),

    if_statement: ($) =>
      prec.right(
        seq(
          "if",
          field("condition", $._element),
          field("consequence", $._branch),
          optional(seq("else", field("alternative", $._branch))),
        ),
      ),

    _branch: ($) => choice(prec(PREC.link, $.body), prec.right(seq($._item, optional(";")))),

    for_statement: ($) =>
      seq(
        "for",
        "(",
        elements(field("start", choice($.let_statement, $._element))),
        ";",
        optional(field("condition", $._expression)),
        ";",
        elements(field("step", $._element)),
        ")",
        field("body", $._branch),
      ),

    for_each_statement: ($) =>
      seq("for", choice($._each, seq("(", $._each, ")")), field("body", $._branch)),

    _each: ($) => seq(optional(LET), $._each_pattern, field("source", $._element)),

    _each_pattern: ($) => prec(PREC.link, seq(pattern($), choice("of", "in"))),

    while_statement: ($) => seq("while", field("condition", $._element), field("body", $._branch)),

    do_statement: ($) => seq("do", field("body", $.body), "while", field("condition", $._element)),

    switch_statement: ($) => seq("switch", field("subject", $._element), field("body", $.body)),

    case_label: ($) =>
      seq(
        choice(seq("case", field("value", $._expression)), alias($._default_label, "default")),
        ":",
      ),

    try_statement: ($) =>
      prec.right(
        seq(
          "try",
          field("body", $.body),
          optional(seq("catch", optional($.parameters), field("handler", $.body))),
          optional(seq("finally", field("finalizer", $.body))),
        ),
      ),

    throw_statement: ($) => seq("throw", $._element),

    return_statement: ($) => prec.right(seq("return", optional(seq($._before_result, $._element)))),

    break_statement: () => "break",

    continue_statement: () => "continue",

    import_statement: ($) =>
      prec.right(
        seq(
          "import",
          optional(seq(choice($.import_list, seq(optional(seq("*", "as")), $.identifier)), "from")),
          field("path", $.string),
          optional(seq("as", $.identifier)),
        ),
      ),

    import_list: ($) => seq("{", elements(choice($.identifier, $.string, $.trait_name, "as")), "}"),

    export_statement: ($) => seq("export", $._item),

    _expression: ($) =>
      choice(
        $.identifier,
        alias($._keyword_as_name, $.identifier),
        prec(PREC.item, alias(choice(...PREFIX_WORDS, "async", "function"), $.identifier)),
        $.null,
        $.boolean,
        $.number,
        $.string,
        $.template,
        $.color,
        $.list,
        $.body,
        $.parentheses,
        $.trait,
        $.function,
        $.member,
        $.index,
        $.call,
        $.generic,
        $.unary,
        $.binary,
        $.conditional,
        $.assignment,
      ),

    // An expression that takes all it can, though another may follow with no comma between.
    _element: ($) => prec(PREC.item, $._expression),

    list: ($) => seq("[", elements($._element), "]"),

    parentheses: ($) => seq("(", elements($._element), ")"),

    function: ($) =>
      choice(
        seq(
          optional("async"),
          "function",
          optional(field("name", $.identifier)),
          field("parameters", $.parameters),
          annotation($),
          field("body", $.body),
        ),
        seq($._arrow, field("body", $._element)),
      ),

    _arrow: ($) =>
      prec(
        PREC.link,
        seq(
          choice(
            seq(optional("async"), field("parameter", $.identifier)),
            seq("async", field("parameters", $.parameters), annotation($)),
            seq(field("parameters", alias($._arrow_parameters, $.parameters)), annotation($)),
          ),
          "=>",
        ),
      ),

    _arrow_parameters: ($) => seq(alias($._parameters_paren, "("), optional($._items), ")"),

    member: ($) =>
      prec(
        PREC.link,
        seq(field("object", $._expression), choice(".", "?."), field("name", $.identifier)),
      ),

    index: ($) =>
      prec(
        PREC.link,
        seq(
          field("object", $._expression),
          choice(token.immediate("["), seq("?.", "[")),
          optional(field("index", $._expression)),
          "]",
        ),
      ),

    call: ($) =>
      prec(
        PREC.link,
        seq(field("function", $._expression), optional("?."), field("arguments", $.arguments)),
      ),

    arguments: ($) =>
      seq(alias($._same_line_paren, "("), elements(choice($.property, $._element)), ")"),

    generic: ($) => prec(PREC.link, seq(field("name", $._expression), $.type_arguments)),

    unary: ($) =>
      choice(
        prec(
          PREC.unary,
          seq(
            field("operator", choice("-", "+", "!", "~", "...", "++", "--", ...PREFIX_WORDS)),
            field("operand", $._expression),
          ),
        ),
        prec(
          PREC.link,
          seq(field("operand", $._expression), field("operator", alias($._postfix_step, $.step))),
        ),
      ),

    binary: ($) =>
      choice(
        ...BINARY_OPERATORS.map((operators, level) =>
          (operators.includes("**") ? prec.right : prec.left)(
            PREC.binary + level,
            seq(
              field("left", $._expression),
              field("operator", operators.length > 1 ? choice(...operators) : operators[0]),
              field("right", $._expression),
            ),
          ),
        ),
      ),

    conditional: ($) =>
      prec.right(
        PREC.assignment,
        seq(
          field("condition", $._expression),
          "?",
          field("consequence", $._expression),
          ":",
          field("alternative", $._expression),
        ),
      ),

    assignment: ($) =>
      prec.right(
        PREC.assignment,
        seq(
          field("left", $._expression),
          field("operator", choice("=", $.compound_operator)),
          field("right", $._expression),
        ),
      ),

    compound_operator: () => /([-+*/%&|^]|\*\*|&&|\|\||\?\?|<<|>>|>>>)=/,

    _type: ($) => prec.right(seq($.type, repeat(seq("|", $.type)))),

    type: ($) =>
      prec.right(
        seq(
          choice($.identifier, $.trait_name, $.string, $.number),
          repeat(choice($.type_arguments, seq(token.immediate("["), "]"))),
        ),
      ),

    type_arguments: ($) => seq(alias($._type_angle, "<"), elements($._type), ">"),

    null: () => choice("null", "undefined"),

    boolean: () => choice("true", "True", "TRUE", "false", "False", "FALSE"),

    number: ($) =>
      seq(/(\d+(_\d+)*(\.\d+)?|\.\d+)([eE][+-]?\d+)?(m\/s|km\/h|°?\w*)/, optional($._percent)),

    string: ($) =>
      choice(
        seq('"', repeat(content($, /[^"\\]+/)), token.immediate('"')),
        seq("'", repeat(content($, /[^'\\]+/)), token.immediate("'")),
        /"""("?"?[^"])*"""/,
        /'''('?'?[^'])*'''/,
      ),

    template: ($) =>
      seq("`", repeat(choice(content($, /[^`$\\]+|\$/), $.substitution)), token.immediate("`")),

    substitution: ($) => seq(alias(verbatim(/\$\{/), "${"), $._expression, "}"),

    escape: () => token.immediate(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|u\{[\da-fA-F]+\}|[^\r]|\r\n?)/),

    color: () => new RegExp(`#${TAIL}+(-[${LETTER}]${TAIL}*)*`, "u"),

    trait_name: () => new RegExp(`@${TAIL}+(-${TAIL}+)*`, "u"),

    identifier: () => new RegExp(`[${LETTER}]${TAIL}*`, "u"),

    qualified: () => new RegExp(`[${LETTER}]${TAIL}*(:[${LETTER}]${TAIL}*)+`, "u"),

    comment: () =>
      token(
        choice(
          /\/\/[^\r\n]*/,
          /\/\*[^*]*\*+([^/*][^*]*\*+)*\//,
          // The scanner reads a `#` that is alone at the end of its line.
          /#[ \t\v\f\u0085\u00A0\u2000-\u200A\u2028\u2029\u202F\u205F\u3000#!=-][^\r\n]*/,
        ),
      ),
  },
});
