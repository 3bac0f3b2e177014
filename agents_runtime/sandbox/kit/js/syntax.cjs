// Parses scripts with the parser that ESLint brings, for the kit's other JavaScript.
"use strict";
const fs = require("node:fs");
const fromEslint = require("node:module").createRequire("/usr/lib/node_modules/eslint/package.json");
const espree = fromEslint("espree");

/** Reads a file as Node does: as a plain script if it can be one, otherwise as a module. */
function parse({ path, text }) {
  const errors = [];
  for (const sourceType of path.endsWith(".mjs") ? ["module"] : ["commonjs", "module"]) {
    try {
      return espree.parse(text, { ecmaVersion: "latest", sourceType, range: true, loc: true, comment: true });
    } catch (error) {
      errors.push(error);
    }
  }
  throw errors.reduce((furthest, error) => (error.index > furthest.index ? error : furthest));
}

function children(node) {
  return (espree.VisitorKeys[node.type] ?? []).flatMap((key) => node[key] ?? []).filter(Boolean);
}

/** Every node from this one down, each given its `parent`. */
function descendants(root) {
  const found = [root];
  for (const node of found) {
    for (const child of children(node)) found.push(Object.assign(child, { parent: node }));
  }
  return found;
}

const isFunction = (node) => /^(Arrow)?Function(Declaration|Expression)$/.test(node.type);
const keyName = (key) => key.name ?? key.value;

/** `a.b.c` for such an expression, with "?" for a part that is not a name. */
function dotted(node) {
  if (node.type !== "MemberExpression") return node.name ?? "?";
  return `${dotted(node.object)}.${(node.computed ? node.property.value : node.property.name) ?? "?"}`;
}

/** The name that a function is declared with or assigned to. It needs `parent`. */
function nameOf(node) {
  const holder = node.id ?? node.parent.id ?? node.parent.key;
  if (holder) return keyName(holder);
  return node.parent.type === "AssignmentExpression" ? dotted(node.parent.left).split(".").pop() : undefined;
}

/** Answers node.py: sources come on standard input, and the result goes to standard output. */
function answer(respond) {
  process.stdout.write(JSON.stringify(respond(JSON.parse(fs.readFileSync(0, "utf8")))));
}

module.exports = { answer, children, descendants, dotted, fromEslint, isFunction, keyName, nameOf, parse };
