const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, test } = require("node:test");

const { NAME, findBinary } = require("./binary.js");

const root = fs.mkdtempSync(path.join(os.tmpdir(), "holoscript-"));
after(() => fs.rmSync(root, { recursive: true }));

const [onPath, inCargo] = ["path", "bin"].map((folder) => {
  const file = path.join(root, folder, NAME);
  fs.mkdirSync(path.dirname(file));
  fs.writeFileSync(file, "", { mode: 0o755 });
  return file;
});
const environment = { PATH: path.dirname(onPath), CARGO_HOME: root };

test("PATH comes before Cargo's folder", () => {
  assert.equal(findBinary("", environment), onPath);
  assert.equal(findBinary("", { CARGO_HOME: root }), inCargo);
});

test("the setting wins, and a wrong one is not passed over", () => {
  assert.equal(findBinary(inCargo, environment), inCargo);
  assert.equal(findBinary(root, environment), undefined);
});

test("a relative folder on PATH is not searched", () => {
  assert.equal(
    findBinary("", { ...environment, PATH: path.relative(".", environment.PATH) }),
    inCargo,
  );
});
