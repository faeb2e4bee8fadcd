const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const test = require("node:test");
const { runModel } = require("../run");

/** A program to stand in for cwp. */
function program(context, body) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "cwp test "));
  context.after(() => fs.rmSync(folder, { recursive: true }));
  fs.writeFileSync(path.join(folder, "cwp"), `#!/usr/bin/env node\n${body}`, { mode: 0o755 });
  return path.join(folder, "cwp");
}

const ECHO = 'console.log(JSON.stringify([...process.argv.slice(2), require("fs").readFileSync(0, "utf8")]))';

async function echoed(context, model) {
  let output = "";
  assert.equal(await runModel(program(context, ECHO), model, (text) => (output += text)), 0);
  return JSON.parse(output);
}

test("a file's name is one argument, whatever it holds", async (context) => {
  const file = "/models/Ann's \"θ\" $(date); `date` ${file}.cwp";
  assert.deepEqual(await echoed(context, { file }), ["run", file, ""]);
});

test("a model that was never saved goes in on standard input", async (context) => {
  assert.deepEqual(await echoed(context, { text: "states θ, b" }), ["run", "-", "states θ, b"]);
});

test("a missing program is an error", () => assert.rejects(runModel("/no/such/cwp", { text: "" }), { code: "ENOENT" }));

test("a run can be stopped", async (context) => {
  const stop = new AbortController();
  const endless = program(context, 'console.log("started"); setInterval(() => {}, 1000)');
  assert.equal(await runModel(endless, { text: "" }, () => stop.abort(), stop.signal), null);
});
