// `cwp run`, started without a shell, so that a file's name is never anything but a name.

const { spawn } = require("node:child_process");

/** Runs `{file}`, an absolute path, or `{text}`. Gives the exit status, or null if `signal` stopped it. */
function runModel(program, { file, text }, write, signal) {
  return new Promise((resolve, reject) => {
    const env = { ...process.env, PYTHONIOENCODING: "utf-8" };
    const child = spawn(program, ["run", file ?? "-"], { env, signal });
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (chunk) => signal?.aborted || write(chunk));
    }
    child.on("error", (error) => (signal?.aborted ? resolve(null) : reject(error)));
    child.on("close", resolve);
    // If the program ends without reading, its own message says why.
    child.stdin.on("error", () => {}).end(text);
  });
}

module.exports = { runModel };
