// Gathers what goes into the .vsix: the bundled extension, the TextMate grammar and the licences.

import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["extension.js"],
  outdir: "dist",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
copyFileSync("../../grammar/holoscript.tmLanguage.json", "dist/holoscript.tmLanguage.json");
copyFileSync("../../LICENSE", "LICENSE");

const bundled = Object.keys(metafile.inputs).flatMap(
  (file) => file.match(/.*node_modules\/[^/]+/) ?? [],
);
const notices = [...new Set(bundled)].flatMap((folder) =>
  readdirSync(folder)
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${folder}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`),
);
writeFileSync("dist/third-party-licences.txt", notices.join("\n\n"));
