// Returns each script with its names and exports in place, and nothing left that does any work.
"use strict";
const { answer, children, isFunction, parse } = require("./syntax.cjs");

const DECLARES = /^(Function|Class|Import|Export\w+|Variable)Declaration$/;
const isRequire = (node) => node.callee?.name === "require" || (node.object !== undefined && isRequire(node.object));

/** Each of these yields edits: [start, end, new text]. */
function* inFunctions(node) {
  if (isFunction(node)) {
    const [start, end] = node.body.range;
    yield [start, end, node.expression ? "undefined" : "{}"];
  } else for (const child of children(node)) yield* inFunctions(child);
}

function* inValue(node, blank = "undefined") {
  if (node.type === "ObjectExpression") {
    for (const { value } of node.properties) if (value) yield* inValue(value);
  } else if (node.type === "AssignmentExpression") yield* inValue(node.right);
  else if (isFunction(node) || /^(Class|Identifier)/.test(node.type) || isRequire(node)) yield* inFunctions(node);
  else yield [...node.range, blank];
}

function* inStatement(node, text) {
  if (node.type === "VariableDeclaration") {
    for (const { id, init } of node.declarations) if (init) yield* inValue(init, id.name ? "undefined" : "[]");
  } else if (node.declaration) {
    yield* DECLARES.test(node.declaration.type) ? inStatement(node.declaration, text) : inValue(node.declaration);
  } else if (DECLARES.test(node.type)) yield* inFunctions(node);
  else if (node.expression?.type === "AssignmentExpression") yield* inValue(node.expression);
  else if (/^(If|Block)Statement$/.test(node.type) && /\bexports\b/.test(text.slice(...node.range))) {
    for (const child of children(node)) if (child !== node.test) yield* inStatement(child, text);
  } else yield [...node.range, ";"];
}

function gutted(source) {
  let edits;
  try {
    edits = parse(source).body.flatMap((node) => [...inStatement(node, source.text)]);
  } catch {
    return "";
  }
  let [text, from] = ["", 0];
  for (const [start, end, replacement] of edits)
    [text, from] = [text + source.text.slice(from, start) + replacement, end];
  return text + source.text.slice(from);
}

answer((sources) => sources.map(gutted));
