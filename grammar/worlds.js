/** @file The real files that both grammars are tried on. */

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

/**
 * @param {string} name
 * @param {string} path From the root of the repository.
 * @param {number} share How many of its files must pass, out of 1.
 */
function folder(name, path, share) {
  const root = join(import.meta.dirname, "..", path);
  const exists = existsSync(root);
  const files = (exists ? readdirSync(root, { recursive: true, encoding: "utf8" }) : [])
    .filter((file) => file.endsWith(".holo"))
    .map((file) => join(root, file))
    .sort();
  return { name, files, share, skip: !exists && `there is no ${path}` };
}

export const EXAMPLES = folder("the examples", "examples", 1);

// A few of its files have syntax errors, and they count against the grammars too.
export const CORPUS = folder("the corpus", "../shared/corpus", 0.95);

/**
 * @param {import("node:test").TestContext} t
 * @param {ReturnType<typeof folder>} worlds
 * @param {string[]} failed
 */
export function assertFewFail(t, { files, share }, failed) {
  const passed = files.length - failed.length;
  t.diagnostic(`${passed} of ${files.length} files`);
  assert.ok(passed > 0 && passed >= share * files.length, `these failed:\n${failed.join("\n")}`);
}
