// The tokens that depend on what follows them or on where the line ends. It makes the same choices
// as crates/holoscript-syntax/src/parser/ahead.rs, from characters and not from tokens.

#include <string.h>

#include "tree_sitter/alloc.h"
#include "tree_sitter/parser.h"

// In the order of `externals` in grammar.js.
enum Symbol {
  KEY,
  KIND,
  COMMAND_NAME,
  KEYWORD_AS_NAME,
  DEFAULT_LABEL,
  SAME_LINE_PAREN,
  PARAMETERS_PAREN,
  TYPE_ANGLE,
  POSTFIX_STEP,
  PERCENT,
  BEFORE_ARGUMENT,
  BEFORE_LITERAL,
  BEFORE_RESULT,
  BEFORE_TRAIT_BODY,
  COMMENT,
  IN_TEXT,
  ERROR_RECOVERY,
};

static const char STATEMENTS[] =
    "let const var if while throw for do try switch return break continue import export";
static const char CONTINUATIONS[] = "and or in as instanceof else catch finally";
static const char NOT_COMMANDS[] = "not typeof delete await new async function";

// The most parts that a header or a type is searched for.
enum { REACH = 512 };

typedef struct {
  // The latest header has a trait at the start of a line, so more may follow on later lines.
  bool wrapped;
} Scanner;

// The start of a word: enough to tell it from every keyword.
typedef struct {
  char text[12];
} Word;

static void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

static bool is_any(int32_t c, const char *set) { return c > 0 && c < 128 && strchr(set, c); }

static bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }

static bool is_letter(int32_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == 0xB5 ||
         (c >= 0xC0 && c <= 0x1FFF) || c == 0x200C || c == 0x200D || (c >= 0x2C00 && c <= 0x2FFF) ||
         (c >= 0x3005 && c <= 0xFEFC) || c >= 0xFF21;
}

static bool is_tail(int32_t c) { return is_letter(c) || is_digit(c); }

static bool is_space(int32_t c) {
  return is_any(c, " \t\f\r\n") || c == 0xA0 || (c >= 0x2000 && c <= 0x200B) || c == 0x202F ||
         c == 0x205F || c == 0x3000 || c == 0xFEFF;
}

static bool accept(TSLexer *lexer, int32_t c) {
  if (lexer->lookahead != c) return false;
  advance(lexer);
  return true;
}

// Whether the word is in a list parted by spaces.
static bool is_one_of(Word word, const char *list) {
  size_t length = strlen(word.text);
  while (*list) {
    size_t span = 0;
    while (list[span] && list[span] != ' ') span++;
    if (span == length && strncmp(list, word.text, length) == 0) return true;
    list += span + (list[span] == ' ');
  }
  return false;
}

static Word read_word(TSLexer *lexer) {
  Word word = {{0}};
  for (size_t length = 0; is_tail(lexer->lookahead); advance(lexer)) {
    if (length + 1 < sizeof word.text) {
      word.text[length++] = lexer->lookahead < 128 ? (char)lexer->lookahead : '?';
    }
  }
  return word;
}

// Passes white space, and says whether it held a line break.
static bool pass_space(TSLexer *lexer, bool before_token) {
  bool has_break = false;
  for (; is_space(lexer->lookahead); lexer->advance(lexer, before_token)) {
    has_break |= is_any(lexer->lookahead, "\r\n");
  }
  return has_break;
}

static bool is_line_end(TSLexer *lexer) {
  return lexer->eof(lexer) || is_any(lexer->lookahead, "\r\n");
}

static void pass_line(TSLexer *lexer) {
  while (!is_line_end(lexer)) advance(lexer);
}

// After a `#`: whether it begins a comment.
static bool is_hash_comment(TSLexer *lexer) {
  return is_line_end(lexer) || is_space(lexer->lookahead) || is_any(lexer->lookahead, "#!-=");
}

// Passes a `/` or a `#`, and the comment that it begins if it begins one.
static bool pass_comment(TSLexer *lexer) {
  bool is_hash = lexer->lookahead == '#';
  advance(lexer);
  if (is_hash ? is_hash_comment(lexer) : lexer->lookahead == '/') {
    pass_line(lexer);
    return true;
  }
  if (is_hash || !accept(lexer, '*')) return false;
  while (!lexer->eof(lexer)) {
    if (!accept(lexer, '*')) {
      advance(lexer);
    } else if (accept(lexer, '/')) {
      break;
    }
  }
  return true;
}

static void pass_string(TSLexer *lexer) {
  int32_t quote = lexer->lookahead;
  advance(lexer);
  if (quote != '`' && accept(lexer, quote)) {
    if (!accept(lexer, quote)) return;
    for (int run = 0; run < 3 && !lexer->eof(lexer); advance(lexer)) {
      run = lexer->lookahead == quote ? run + 1 : 0;
    }
    return;
  }
  while (!lexer->eof(lexer) && !accept(lexer, quote)) {
    accept(lexer, '\\');
    advance(lexer);
  }
}

// Passes the inside and the end of a bracket that has just been opened.
static void pass_to_closer(TSLexer *lexer) {
  for (size_t depth = 1; depth > 0 && !lexer->eof(lexer);) {
    if (is_any(lexer->lookahead, "\"'`")) {
      pass_string(lexer);
    } else if (is_any(lexer->lookahead, "/#")) {
      pass_comment(lexer);
    } else {
      depth += is_any(lexer->lookahead, "([{");
      depth -= is_any(lexer->lookahead, ")]}");
      advance(lexer);
    }
  }
}

// Passes the `a, b<c>>` after a `<`, if that is all there is up to its `>`.
static bool pass_type_arguments(TSLexer *lexer) {
  for (int depth = 1, steps = 0; depth > 0; steps++) {
    int32_t c = lexer->lookahead;
    if (steps == REACH || !(is_tail(c) || is_any(c, "<> \t,|@[]\"'"))) return false;
    depth += (c == '<') - (c == '>');
    advance(lexer);
  }
  return true;
}

// Passes a type such as `Promise<A> | B[]`, which may be empty, and says whether `next` follows it.
static bool is_type_before(TSLexer *lexer, int32_t next) {
  pass_space(lexer, false);
  if (!is_letter(lexer->lookahead)) return next == '{' && lexer->lookahead == next;
  do {
    pass_space(lexer, false);
    read_word(lexer);
    if (accept(lexer, '<') && !pass_type_arguments(lexer)) return false;
    while (accept(lexer, '[')) {
      if (!accept(lexer, ']')) return false;
    }
    if (pass_space(lexer, false)) return false;
  } while (accept(lexer, '|'));
  return lexer->lookahead == next;
}

// Where a search for the `{` that ends a header stands.
typedef struct {
  unsigned parts;
  bool starts_line;
  bool wrapped;
  // A trait's `{}` lies behind, after which only more traits may come.
  bool traits_only;
  // It may end in `: Type`, as a `case` may not.
  bool allows_type;
} Header;

// Passes one part of a header, unless what comes next cannot be one.
static bool pass_header_part(TSLexer *lexer, Header *header) {
  int32_t c = lexer->lookahead;
  if (c == '@') {
    bool may_wrap = header->parts > 0 && (header->wrapped || !header->traits_only);
    if (header->starts_line && !may_wrap) return false;
    header->wrapped |= header->starts_line;
    do advance(lexer);
    while (is_tail(lexer->lookahead) || lexer->lookahead == '-');
    return true;
  }
  if (header->starts_line) return false;
  if (accept(lexer, '(')) {
    pass_to_closer(lexer);
    return true;
  }
  if (header->traits_only) return false;
  if (is_any(c, "\"'")) {
    pass_string(lexer);
    return true;
  }
  if (is_tail(c)) {
    read_word(lexer);
    return true;
  }
  advance(lexer);
  if (c == ':') return header->allows_type && header->parts > 0 && is_type_before(lexer, '{');
  return c == '.' || c == 0x2192 || (is_any(c, "-=") && accept(lexer, '>'));
}

static bool reaches_brace(TSLexer *lexer, Header *header) {
  while (header->parts < REACH) {
    header->starts_line |= pass_space(lexer, false);
    int32_t c = lexer->lookahead;
    if (c == '{') return true;
    if (is_any(c, "/#")) {
      // What is left of an `#id` is passed as a word.
      if (!pass_comment(lexer) && c == '/') return false;
    } else if (pass_header_part(lexer, header)) {
      header->parts++;
      header->starts_line = false;
    } else {
      return false;
    }
  }
  return false;
}

static bool emit(TSLexer *lexer, enum Symbol symbol) {
  lexer->result_symbol = symbol;
  return true;
}

// Whether a statement's keyword begins that statement, going by the character after it.
static bool is_statement(Word word, int32_t next, bool starts_line) {
  if (is_any(next, "=.")) return false;
  if (is_one_of(word, "break continue")) return starts_line || !is_any(next, "{(\"'");
  if (is_one_of(word, "if while throw")) return !is_any(next, "{,;)}");
  if (is_one_of(word, "let const var")) return is_letter(next) || is_any(next, "[{");
  if (is_one_of(word, "for")) return is_letter(next) || is_any(next, "([");
  if (is_one_of(word, "switch")) return next == '(';
  if (is_one_of(word, "import")) return is_letter(next) || is_any(next, "*\"'");
  if (is_one_of(word, "export")) return is_letter(next) && !starts_line;
  return is_one_of(word, "return");
}

// At the `{` after a keyword: whether the words in or after the braces make it a statement.
static bool is_braced_statement(TSLexer *lexer, Word word) {
  const char *sequels = is_one_of(word, "do")       ? "while"
                        : is_one_of(word, "try")    ? "catch finally"
                        : is_one_of(word, "import") ? "from"
                        : is_one_of(word, "switch") ? "case default"
                                                    : NULL;
  if (!sequels) return false;
  advance(lexer);
  if (!is_one_of(word, "switch")) pass_to_closer(lexer);
  do pass_space(lexer, false);
  while (is_any(lexer->lookahead, "/#") && pass_comment(lexer));
  return is_one_of(read_word(lexer), sequels);
}

static bool starts_argument(int32_t c) { return is_tail(c) || is_any(c, "\"'`@{["); }

static bool is_key_colon(TSLexer *lexer) {
  accept(lexer, '?');
  return accept(lexer, ':');
}

// After `default:`, which is a key too: whether what follows is no value on its line.
static bool is_label_colon(TSLexer *lexer) {
  return pass_space(lexer, false) || is_any(lexer->lookahead, "/}") ||
         is_one_of(read_word(lexer), STATEMENTS);
}

static bool is_key_part(int32_t c) { return is_tail(c) || is_any(c, ".-%") || c == 0xB0; }

// A key that is a string or a number.
static bool scan_literal_key(TSLexer *lexer) {
  if (is_any(lexer->lookahead, "\"'")) {
    pass_string(lexer);
  } else {
    accept(lexer, '-');
    if (!is_digit(lexer->lookahead)) return false;
    while (is_key_part(lexer->lookahead)) advance(lexer);
  }
  lexer->mark_end(lexer);
  pass_space(lexer, false);
  return is_key_colon(lexer) && emit(lexer, KEY);
}

// The word that begins an item.
static bool scan_item(Scanner *scanner, TSLexer *lexer, const bool *valid) {
  Word word = read_word(lexer);
  lexer->mark_end(lexer);
  int32_t joined = lexer->lookahead;
  bool is_lone = !is_key_part(joined), is_path = true;
  for (; is_key_part(lexer->lookahead); advance(lexer)) {
    is_path &= !is_any(lexer->lookahead, "-%");
  }
  Header header = {.parts = !is_lone};
  header.starts_line = pass_space(lexer, false);
  if (is_any(lexer->lookahead, ":?")) {
    if (!is_lone) lexer->mark_end(lexer);
    if (!is_key_colon(lexer)) return false;
    bool may_be_label = valid[DEFAULT_LABEL] && is_lone && is_one_of(word, "default");
    return emit(lexer, may_be_label && is_label_colon(lexer) ? DEFAULT_LABEL : KEY);
  }
  if (!valid[KIND] || is_one_of(word, CONTINUATIONS)) return false;

  int32_t next = is_lone ? lexer->lookahead : joined;
  bool is_keyword = is_one_of(word, STATEMENTS);
  if (is_keyword && is_statement(word, next, header.starts_line)) return false;

  bool is_command = is_lone && !header.starts_line && joined != '[' && starts_argument(next) &&
                    !is_one_of(word, NOT_COMMANDS);
  if (is_command && is_letter(next)) {
    is_command = !is_one_of(read_word(lexer), CONTINUATIONS);
    header.parts++;
  }
  bool is_case = is_lone && is_one_of(word, "case") && !is_any(next, "=.,;)}");
  header.allows_type = !is_case;
  if (is_path && reaches_brace(lexer, &header)) {
    scanner->wrapped = header.wrapped;
    return !is_braced_statement(lexer, word) && emit(lexer, KIND);
  }
  if (is_case) return false;
  return is_command ? emit(lexer, COMMAND_NAME) : is_keyword && emit(lexer, KEYWORD_AS_NAME);
}

static bool scan_paren(TSLexer *lexer, const bool *valid, bool starts_line) {
  advance(lexer);
  lexer->mark_end(lexer);
  if (valid[SAME_LINE_PAREN] && !starts_line) return emit(lexer, SAME_LINE_PAREN);
  if (!valid[PARAMETERS_PAREN]) return false;
  pass_to_closer(lexer);
  pass_space(lexer, false);
  if (accept(lexer, ':') && !is_type_before(lexer, '=')) return false;
  return accept(lexer, '=') && accept(lexer, '>') && emit(lexer, PARAMETERS_PAREN);
}

// `a<b>` has type arguments, unless what follows makes it two comparisons.
static bool scan_angle(TSLexer *lexer) {
  advance(lexer);
  lexer->mark_end(lexer);
  if (!pass_type_arguments(lexer)) return false;
  if (!pass_space(lexer, false) && is_tail(lexer->lookahead)) {
    read_word(lexer);
    if (lexer->lookahead != ':') return false;
  }
  return emit(lexer, TYPE_ANGLE);
}

// `%` is a unit only where it cannot be the remainder operator.
static bool scan_percent(TSLexer *lexer) {
  advance(lexer);
  lexer->mark_end(lexer);
  if (is_tail(lexer->lookahead) || is_any(lexer->lookahead, "(=")) return false;
  if (accept(lexer, ' ') && is_any(lexer->lookahead, "0123456789(")) return false;
  return emit(lexer, PERCENT);
}

static bool scan_step(TSLexer *lexer) {
  int32_t sign = lexer->lookahead;
  advance(lexer);
  if (!accept(lexer, sign)) return false;
  lexer->mark_end(lexer);
  return emit(lexer, POSTFIX_STEP);
}

// A `#` that ends its line is a comment, which no pattern can say without taking the line break.
// One that begins a colour is a literal like any other, if it may go on with what came before.
static bool scan_hash(TSLexer *lexer, const bool *valid, bool goes_on) {
  advance(lexer);
  if (is_line_end(lexer)) {
    lexer->mark_end(lexer);
    return emit(lexer, COMMENT);
  }
  if (!goes_on || !is_tail(lexer->lookahead)) return false;
  if (valid[BEFORE_LITERAL]) return emit(lexer, BEFORE_LITERAL);
  if (valid[BEFORE_RESULT]) return emit(lexer, BEFORE_RESULT);
  return valid[BEFORE_ARGUMENT] && emit(lexer, BEFORE_ARGUMENT);
}

// The empty tokens that say that more of a command or a `return` is on this line.
static bool scan_same_line(TSLexer *lexer, const bool *valid) {
  enum Symbol symbol = valid[BEFORE_RESULT] ? BEFORE_RESULT : BEFORE_ARGUMENT;
  if (!is_letter(lexer->lookahead)) return emit(lexer, symbol);
  Word word = read_word(lexer);
  if (is_one_of(word, CONTINUATIONS) && lexer->lookahead != ':') return false;
  return emit(lexer, symbol);
}

bool tree_sitter_holoscript_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
  Scanner *scanner = payload;
  bool is_sound = !valid[ERROR_RECOVERY];
  if (is_sound && valid[IN_TEXT]) return false;
  if (is_sound && valid[PERCENT] && lexer->lookahead == '%') return scan_percent(lexer);
  if (is_sound && valid[TYPE_ANGLE] && lexer->lookahead == '<') return scan_angle(lexer);

  bool is_joined = !is_space(lexer->lookahead);
  lexer->mark_end(lexer);
  bool starts_line = pass_space(lexer, true);
  int32_t c = lexer->lookahead;

  if (c == '#') return scan_hash(lexer, valid, is_sound && !starts_line);
  if (is_sound && valid[BEFORE_TRAIT_BODY] && accept(lexer, '{')) {
    // The last `{}` of a header belongs to the block.
    pass_to_closer(lexer);
    Header header = {.parts = 1, .wrapped = scanner->wrapped, .traits_only = true};
    return reaches_brace(lexer, &header) && emit(lexer, BEFORE_TRAIT_BODY);
  }
  if (is_sound && !starts_line) {
    if (valid[BEFORE_LITERAL] && (is_digit(c) || is_any(c, "\"'["))) {
      return emit(lexer, BEFORE_LITERAL);
    }
    bool is_operand = starts_argument(c);
    if ((valid[BEFORE_RESULT] && (is_operand || is_any(c, "(+-!~."))) ||
        (valid[BEFORE_ARGUMENT] && is_operand && !(c == '[' && is_joined))) {
      return scan_same_line(lexer, valid);
    }
    if (valid[POSTFIX_STEP] && is_any(c, "+-")) return scan_step(lexer);
  }
  if (is_sound && c == '(') return scan_paren(lexer, valid, starts_line);
  if (!valid[KEY]) return false;
  return is_letter(c) ? scan_item(scanner, lexer, valid) : scan_literal_key(lexer);
}

void *tree_sitter_holoscript_external_scanner_create(void) { return ts_calloc(1, sizeof(Scanner)); }

void tree_sitter_holoscript_external_scanner_destroy(void *payload) { ts_free(payload); }

unsigned tree_sitter_holoscript_external_scanner_serialize(void *payload, char *buffer) {
  buffer[0] = (char)((Scanner *)payload)->wrapped;
  return 1;
}

void tree_sitter_holoscript_external_scanner_deserialize(void *payload, const char *buffer,
                                                         unsigned length) {
  ((Scanner *)payload)->wrapped = length > 0 && buffer[0];
}
