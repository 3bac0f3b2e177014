// Runs one test file, then a test that must fail. Arguments: own|hidden FILE PIPE
"use strict";
const assert = require("node:assert");
const Module = require("node:module");
const nodeTest = require("node:test");
const { pathToFileURL } = require("node:url");
const reporter = require("./reporter.cjs");

const { canaryName, describe, file, mode, report, send, state } = reporter;
const path = require("node:path").resolve(file);
const source = require("node:fs").readFileSync(path, "utf8");
const declaresTests = source.includes("node:test");
const exit = process.exit.bind(process);

// The project may not replace these, nor come between a test and the modules that it asks for.
for (const shared of [assert, assert.strict, nodeTest]) Object.freeze(shared);
const wanted = { assert, "node:assert": assert, "node:assert/strict": assert.strict, "node:test": nodeTest };
process.argv.splice(1, Infinity, path);
process.execArgv.length = 0; // or a test's child_process.fork would inherit the reporter

/** A hidden test's own text says what sort of file it is, whatever "type" the project's package.json has. */
async function load() {
  if (mode !== "hidden" || !path.endsWith(".js")) return import(pathToFileURL(path));
  if (!/^(import|export)[\s{]/m.test(source)) {
    const script = Object.assign(new Module(path), { filename: path, paths: Module._nodeModulePaths(path) });
    return script._compile(source, path, "commonjs");
  }
  const url = pathToFileURL(path).href;
  const asModule = { format: "module", source, shortCircuit: true };
  Module.registerHooks({ load: (each, context, next) => (each === url ? asModule : next(each, context)) });
  return import(url);
}

let isLoaded = false;
let hasQuit = false;
process.exit = (status) => {
  hasQuit = true;
  // A script of plain checks, with no test() in it, may give its own result this way.
  if (!declaresTests && new Error().stack.split("\n")[2]?.includes(`${path}:`)) {
    const hasFailed = Boolean(status ?? process.exitCode);
    report("script", hasFailed ? "failed" : "passed", 0, hasFailed ? "It exited with an error status." : "");
    send({ finished: true });
  }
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

load()
  .then(() => {
    isLoaded = true;
    if (process.exitCode && !declaresTests) report("script", "failed", 0, "It set an error status.");
  })
  .catch((error) => report("", "failed", 0, describe(error)))
  .then(() => nodeTest(canaryName, () => assert.strictEqual(1, 2)));
