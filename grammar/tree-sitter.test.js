/** @file The tree-sitter grammar on real files. Its small cases are in test/corpus beside it. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { CORPUS, EXAMPLES, assertFewFail } from "./worlds.js";

for (const worlds of [EXAMPLES, CORPUS]) {
  test(`tree-sitter reads ${worlds.name} with no error node`, { skip: worlds.skip }, (t) => {
    const { stdout, stderr } = spawnSync(
      "tree-sitter",
      ["parse", "--quiet", "--json-summary", ...worlds.files],
      { cwd: join(import.meta.dirname, "tree-sitter-holoscript"), encoding: "utf8" },
    );
    // The errors are printed as text before the summary.
    const start = stdout?.search(/^\{/m) ?? -1;
    assert.ok(start >= 0, `tree-sitter gave no summary: ${stderr}`);
    /** @type {{ file: string, successful: boolean }[]} */
    const parses = JSON.parse(stdout.slice(start)).parse_summaries;
    assert.equal(parses.length, worlds.files.length);
    const failed = parses.filter((parse) => !parse.successful).map((parse) => parse.file);
    assertFewFail(t, worlds, failed);
  });
}
