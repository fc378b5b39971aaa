/** @file The TextMate grammar, run by the tokeniser that VS Code uses. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";

import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

import { CORPUS, EXAMPLES, assertFewFail } from "./worlds.js";

const wasm = createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm");
await oniguruma.loadWASM(readFileSync(wasm));

const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () =>
    JSON.parse(readFileSync(new URL("holoscript.tmLanguage.json", import.meta.url), "utf8")),
});
const grammar = (await registry.loadGrammar("source.holo")) ?? assert.fail("it did not load");

/**
 * Each piece of a text with its innermost scope, and whether all that was opened has been closed.
 * @param {string} text
 */
function tokenize(text) {
  let stack = textmate.INITIAL;
  const pieces = text.split(/\r?\n/).flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    return tokens.map(({ startIndex, endIndex, scopes }) => ({
      text: line.slice(startIndex, endIndex),
      scope: scopes[scopes.length - 1],
    }));
  });
  return { pieces, isClosed: stack.depth === 1 };
}

/**
 * @param {string} name
 * @param {string} source
 * @param {Record<string, string>} expected How the scope of each of these pieces begins.
 */
function scopes(name, source, expected) {
  test(name, () => {
    const { pieces, isClosed } = tokenize(source);
    for (const [text, scope] of Object.entries(expected)) {
      const found = pieces.find((piece) => piece.text === text)?.scope;
      assert.equal(found?.slice(0, scope.length), scope, `the scope of \`${text}\``);
    }
    assert.ok(isClosed);
  });
}

scopes("any word may be a block's kind", 'buoy North using "Float" @physics { state { } }', {
  buoy: "storage.type.block",
  North: "entity.name.type",
  using: "keyword.other",
  Float: "string.quoted.double",
  "@physics": "entity.other.attribute-name",
  state: "storage.type.block",
});

scopes("a keyword before a colon is a key", '{ if: 1, a.b-c: 2, "d e": 3, 50%: 4, default: 5 }', {
  if: "support.type.property-name",
  "a.b-c": "support.type.property-name",
  '"d e"': "support.type.property-name",
  "50%": "support.type.property-name",
  default: "support.type.property-name",
});

scopes(
  "the arm of a conditional and the value of a case are not keys",
  'x = a ? b : f(c ? { k: 1 } : 2)\nswitch (x) {\n  case "s": break\n  default:\n}',
  {
    b: "variable.other",
    k: "support.type.property-name",
    case: "keyword.control",
    s: "string",
    default: "keyword.control",
  },
);

scopes("a number keeps its unit", "v: [3.5s, 60°, 2m/s, 0xff, 7%n, 8..9]", {
  3.5: "constant.numeric",
  s: "keyword.other.unit",
  "°": "keyword.other.unit",
  "m/s": "keyword.other.unit",
  "0xff": "constant.numeric",
  "%": "keyword.operator",
  "..": "keyword.operator",
  9: "constant.numeric",
});

scopes("a hash begins a colour or a comment", "c: #ff8800 # warm\n/// doc\nd: 1 +/* e\nf */ 2", {
  "#ff8800": "constant.other.color",
  "# warm": "comment.line",
  "/// doc": "comment.line.documentation",
  " e": "comment.block",
});

test("a hash begins a comment only where it does for the lexer", () => {
  const isComment = (/** @type {string} */ text) =>
    tokenize(text).pieces.some(({ scope }) => scope.startsWith("comment"));
  const comments = ["#", "# a", "#\ta", "#\u3000a", "## a", "#!a", "#--", "#=="];
  const others = ["#{tint}", "#(a)", "#[a]", "#.5", '#"a"', "#fff"];
  assert.deepEqual([...comments, ...others].filter(isComment), comments);
});

scopes(
  "templates nest, and strings hide comments",
  '`a${f({ k: `b${c}` })}d` + "//\\n" + """ " """',
  {
    a: "string.template",
    f: "entity.name.function",
    c: "variable.other",
    d: "string.template",
    "//": "string.quoted.double",
    "\\n": "constant.character.escape",
    ' " ': "string.quoted.triple",
  },
);

scopes(
  "handlers and functions are told from blocks",
  "on_update(dt) { if (not this.lit) { 灯.go() } }\naction ring() { return true }",
  {
    on_update: "entity.name.function.handler",
    if: "keyword.control",
    not: "keyword.operator",
    this: "variable.language",
    lit: "variable.other.property",
    灯: "variable.other",
    go: "entity.name.function",
    action: "storage.type.function",
    ring: "entity.name.function",
    true: "constant.language",
  },
);

// The tokeniser would take 20 seconds over the whole corpus.
const SAMPLE = { ...CORPUS, files: CORPUS.files.filter((_, index) => index % 8 === 0) };

for (const worlds of [EXAMPLES, SAMPLE]) {
  test(`no string or bracket runs on to the end of ${worlds.name}`, { skip: worlds.skip }, (t) => {
    const open = worlds.files.filter((file) => !tokenize(readFileSync(file, "utf8")).isClosed);
    assertFewFail(t, worlds, open);
  });
}
