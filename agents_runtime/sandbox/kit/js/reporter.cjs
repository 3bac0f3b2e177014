// Turns node:test's events into the records that running/workers.py reads.
"use strict";
const { writeSync } = require("node:fs");
const { stringify } = JSON;

const [mode, file, pipe] = process.argv.slice(2);
const root = `${process.cwd()}/`;
const canaryName = `test ${Math.random().toString(36).slice(2)}`;
const MESSAGE_LINES = 8;
const LINE_CHARS = 200;
const GRACE_MS = 500;
const { setTimeout, clearTimeout } = globalThis; // a test may mock these

const send = (record) => writeSync(Number(pipe), `${stringify(record)}\n`);
const state = { reported: 0, isCanaryDead: false, open: 0 };

function describe(error) {
  const stack = String(error?.stack ?? "");
  const said =
    error?.name && error.name !== "AssertionError" ? `${error.name}: ${error.message}` : (error?.message ?? error);
  const lines = String(said)
    .replaceAll(root, "")
    .split("Require stack:")[0]
    .split("\n")
    .filter((line) => line.trim());
  const places = [...stack.matchAll(/\/[^\s():]+:\d+/g)]
    .map(([place]) => place.replace(/^\/+/, "/"))
    .filter((place) => place.startsWith(root))
    .map((place) => `at ${place.slice(root.length)}`);
  const shown = new Set([places.findLast((place) => place.startsWith(`at ${file}`)), places[0]].filter(Boolean));
  return [...lines.slice(0, MESSAGE_LINES).map((line) => line.slice(0, LINE_CHARS)), ...shown].join("\n");
}

function report(name, outcome, line = 0, message = "") {
  state.reported += 1;
  send({ result: { file, name, outcome, line, message } });
}

function conclude(data, passed, name) {
  const error = data.details.error;
  if (data.name === canaryName) {
    if (passed && !data.skip) send({ tampered: "a test that must fail passed" });
    state.isCanaryDead = true;
  } else if (data.skip || data.todo) report(name, "skipped", data.line);
  else if (!passed && error?.failureType !== "subtestsFailed")
    report(name, "failed", data.line, describe(error?.cause ?? error));
  else if (passed && data.details.type !== "suite") report(name, "passed", data.line);
}

async function* reporter(events) {
  const path = [];
  let idle;
  for await (const { type, data } of events) {
    if (type === "test:enqueue") state.open += 1;
    if (type === "test:dequeue" && data.name !== canaryName) send({ started: { file, name: data.name } });
    if (type === "test:start") path.splice(data.nesting, Infinity, data.name);
    if (type === "test:pass" || type === "test:fail") {
      state.open -= 1;
      conclude(data, type === "test:pass", path.slice(0, data.nesting + 1).join(" > "));
    }
    if (type === "test:diagnostic" && data.message.startsWith("Error: ")) {
      report("", "failed", 0, data.message.replaceAll(root, "").slice(0, 2 * LINE_CHARS));
    }
    // A server that a test left listening would keep the process for ever.
    clearTimeout(idle);
    if (state.isCanaryDead && state.open <= 0) idle = setTimeout(() => reporter.onIdle(), GRACE_MS).unref();
  }
}

module.exports = Object.assign(reporter, { canaryName, describe, file, mode, report, send, state });
