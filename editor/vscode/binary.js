// Finds the holoscript program.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const NAME = process.platform === "win32" ? "holoscript.exe" : "holoscript";

/** @param {string} file */
function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/**
 * The program that the setting names, or else the first on PATH or in Cargo's folder, which an
 * editor started from the desktop may not have on its PATH. A relative path is never taken, since it
 * could lead into whatever folder is open.
 *
 * @param {string} setting
 * @param {NodeJS.ProcessEnv} environment
 * @returns {string | undefined}
 */
function findBinary(setting, environment) {
  const cargo = path.join(environment.CARGO_HOME ?? path.join(os.homedir(), ".cargo"), "bin");
  const folders = [...(environment.PATH ?? "").split(path.delimiter), cargo];
  const candidates = setting
    ? [setting.replace(/^~(?=[\\/])/, os.homedir)]
    : folders.map((folder) => path.join(folder, NAME));
  return candidates.find((file) => path.isAbsolute(file) && isProgram(file));
}

module.exports = { NAME, findBinary };
