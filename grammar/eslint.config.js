import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.nodeBuiltin } },
  // The type checker knows the names that tree-sitter gives a grammar.
  { files: ["**/grammar.js"], rules: { "no-undef": "off" } },
];
