// Starts `cwp lsp`, and runs models.

const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { runModel } = require("./run");

let client;
let restarts = Promise.resolve();
let running;

function program() {
  const setting = vscode.workspace.getConfiguration("cwp").get("path") || "cwp";
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return folder && path.basename(setting) !== setting ? path.resolve(folder, setting) : setting;
}

async function complain(error) {
  const message = `Can't start ${program()} (${error.code ?? error.message}). Install cwplang, or set cwp.path.`;
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "cwp.path");
  }
}

async function startServer(log) {
  await deactivate();
  const budget = String(vscode.workspace.getConfiguration("cwp").get("budget"));
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "cwp" }));
  const server = { command: program(), args: ["lsp", "--budget", budget] };
  client = new LanguageClient("cwp", "CWP", server, { documentSelector, outputChannel: log });
  await client.start().catch((error) => void complain(typeof error === "string" ? { message: error } : error));
}

async function run(output, uri) {
  const document = uri ? await vscode.workspace.openTextDocument(uri) : vscode.window.activeTextEditor?.document;
  if (!document) return;
  // The model may include any of the others, and `cwp run` reads them from the disk.
  for (const each of vscode.workspace.textDocuments) {
    if (each.languageId === "cwp" && each.isDirty && !each.isUntitled && !(await each.save())) return;
  }
  running?.abort();
  const own = (running = new AbortController());
  const model = document.uri.scheme === "file" ? { file: document.uri.fsPath } : { text: document.getText() };
  output.clear();
  output.show(true);
  const progress = { location: vscode.ProgressLocation.Notification, title: "Running the model", cancellable: true };
  await vscode.window.withProgress(progress, (_, token) => {
    token.onCancellationRequested(() => {
      own.abort();
      output.appendLine("Stopped.");
    });
    return runModel(program(), model, (text) => output.append(text), own.signal).catch((error) => void complain(error));
  });
}

function activate(context) {
  const output = vscode.window.createOutputChannel("CWP", "plaintext");
  const log = vscode.window.createOutputChannel("CWP Language Server");
  // One at a time, or two quick changes of a setting would leave two servers.
  const restart = () => (restarts = restarts.then(() => startServer(log)));
  context.subscriptions.push(
    output,
    log,
    { dispose: () => running?.abort() },
    vscode.commands.registerCommand("cwp.run", (uri) => run(output, uri)),
    vscode.commands.registerCommand("cwp.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("cwp") && restart()),
  );
  restart();
}

async function deactivate() {
  // A server that does not stop in time is killed, and the rejection only says so.
  if (client?.isRunning()) await client.stop().catch(() => {});
}

module.exports = { activate, deactivate };
