// Runs one test file, then a test that must fail. Arguments: FILE PIPE
"use strict";
const assert = require("node:assert");
const Module = require("node:module");
const nodeTest = require("node:test");
const { pathToFileURL } = require("node:url");
const reporter = require("./reporter.cjs");

const { canaryName, describe, file, report, send, state } = reporter;
const path = require("node:path").resolve(file);
const exit = process.exit.bind(process);

// The project may not replace these, nor come between a test and the modules that it asks for.
for (const shared of [assert, assert.strict, nodeTest]) Object.freeze(shared);
const wanted = { assert, "node:assert": assert, "node:assert/strict": assert.strict, "node:test": nodeTest };
process.argv.splice(1, Infinity, path);
process.execArgv.length = 0; // or a test's child_process.fork would inherit the reporter

let isLoaded = false;
let hasQuit = false;
process.exit = (status) => {
  hasQuit = true;
  exit(status);
};
reporter.onIdle = () => exit();

process.on("exit", () => {
  const fromTest = Module.createRequire(path);
  const replaced = Object.keys(wanted).find((name) => fromTest(name) !== wanted[name]);
  if (replaced) send({ tampered: `${replaced} was replaced` });
  if (hasQuit || !state.isCanaryDead || state.open > 0) return;
  if (isLoaded && state.reported === 0) report("script", "passed");
  send({ finished: true });
});

import(pathToFileURL(path))
  .then(() => (isLoaded = true))
  .catch((error) => report("", "failed", 0, describe(error)))
  .then(() => nodeTest(canaryName, () => assert.strictEqual(1, 2)));
