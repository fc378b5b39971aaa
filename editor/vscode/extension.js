// Starts `holoscript lsp`, and runs the open world as a task.

const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const { findBinary } = require("./binary.js");

const SETTING = "holoscript.path";

/** @type {LanguageClient | undefined} */
let client;
/** Starts and stops take turns, so that two servers never run at once. */
let turn = Promise.resolve();

/** The program, or else nothing, after telling the user how to get it. */
function locate() {
  const setting = vscode.workspace.getConfiguration().get(SETTING, "").trim();
  const binary = findBinary(setting, process.env);
  if (!binary) {
    void advise(setting);
  }
  return binary;
}

/** @param {string} setting */
async function advise(setting) {
  const problem = setting
    ? `The setting ${SETTING} is not the full path of a program.`
    : "The holoscript program was not found.";
  const choice = await vscode.window.showErrorMessage(
    `${problem} To get it, run "cargo install --path crates/holoscript" in its source folder.`,
    "Set Its Path",
    "Try Again",
  );
  if (choice === "Set Its Path") {
    await vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
  } else if (choice === "Try Again") {
    await restart();
  }
}

async function stop() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) {
    await old.dispose();
  }
}

async function start() {
  const command = locate();
  if (command) {
    const documentSelector = ["file", "untitled"].map((scheme) => ({
      scheme,
      language: "holoscript",
    }));
    client = new LanguageClient(
      "holoscript",
      "HoloScript",
      { command, args: ["lsp"] },
      { documentSelector },
    );
    await client.start();
  }
}

function restart() {
  // The client itself shows the user why a server did not start.
  turn = turn.then(stop).then(start).catch(console.error);
  return turn;
}

/**
 * Saves the open world and gives it to a command of the program, with no shell in between.
 *
 * @param {string} command
 */
async function runOnWorld(command) {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.languageId !== "holoscript") {
    void vscode.window.showInformationMessage("Open a .holo file first.");
    return;
  }
  const binary = locate();
  const uri = binary && (await vscode.workspace.save(document.uri));
  if (!binary || !uri) {
    return;
  }
  const task = new vscode.Task(
    { type: "process" },
    vscode.workspace.getWorkspaceFolder(uri) ?? vscode.TaskScope.Workspace,
    `${command} ${path.basename(uri.fsPath)}`,
    "holoscript",
    new vscode.ProcessExecution(binary, [command, uri.fsPath], { cwd: path.dirname(uri.fsPath) }),
  );
  task.presentationOptions = { clear: true };
  await vscode.tasks.executeTask(task);
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  context.subscriptions.push(
    ...["run", "view", "test"].map((command) =>
      vscode.commands.registerCommand(`holoscript.${command}`, () => runOnWorld(command)),
    ),
    vscode.commands.registerCommand("holoscript.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(SETTING)) {
        void restart();
      }
    }),
  );
  return restart();
}

function deactivate() {
  return turn.then(stop);
}

module.exports = { activate, deactivate };
