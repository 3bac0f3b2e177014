// For each file, the lines of the calls that assert something which could turn out false. 0 is the whole file.
"use strict";
const { answer, descendants, dotted, isFunction, keyName, nameOf, parse } = require("./syntax.cjs");

const ASSERTION = /^(\w+\.)?(assert|strict)\b|^match$|(^|\.)(ok|throws|rejects|(not)?(deep)?(strict)?equal)$/i;
const GIVES_UP = /\bthrow\b|process\.exit|\bassert\b/;
const EXPECTS = /(throws|rejects|fail)$/;
const ONE_OPERAND = /(^|\.)(assert|strict|ok)$/;
const PLAIN = ["undefined", "NaN", "Math", "String", "Number", "Boolean", "Array", "Object", "JSON"];

function varies(node, constants) {
  const isLabel = (each) =>
    (each.parent?.property === each && !each.parent.computed) || (each.parent?.key === each && !each.parent.shorthand);
  return descendants(node).some((each) => each.type === "Identifier" && !isLabel(each) && !constants.has(each.name));
}

/** The names that are only ever given a literal. */
function constantsIn(nodes) {
  const declared = nodes.filter((node) => node.type === "VariableDeclarator");
  const isPlain = (node) => node.parent.kind === "const" && node.init?.type === "Literal";
  const others = [
    ...declared.filter((node) => !isPlain(node)).map((node) => node.id),
    ...nodes.flatMap((node) => node.params ?? []),
  ];
  const changing = new Set(others.flatMap(descendants).map((node) => node.name));
  return new Set([
    ...PLAIN,
    ...declared
      .filter(isPlain)
      .map((node) => node.id.name)
      .filter((name) => !changing.has(name)),
  ]);
}

function canBeFalse(operands, { text, constants }) {
  const [first] = operands;
  if (!first) return false;
  if (operands.length === 1 && first.operator === "||" && (first.left.value || first.right.value)) return false;
  if (operands.length === 1 && first.type === "BinaryExpression")
    return canBeFalse([first.left, first.right], { text, constants });
  const written = operands.map((operand) => text.slice(...operand.range));
  if (written[0] === written[1] && !written[0]?.includes("(")) return false;
  return operands.some((operand) => varies(operand, constants));
}

/** Whether a `catch` around it would hide its failure. */
function isSwallowed(node, text) {
  const { parent } = node;
  if (!parent || isFunction(node)) return false;
  const handler = parent.block === node && parent.handler && text.slice(...parent.handler.range);
  return (handler && !GIVES_UP.test(handler) && !/\b(done|reject)\(/.test(handler)) || isSwallowed(parent, text);
}

/** The names that parts of node:assert are given. */
function aliasesIn(nodes, text) {
  const sources = nodes.filter((node) => node.type === "ImportDeclaration" || node.init?.range);
  return new Set(
    sources
      .filter((node) =>
        /^(require\()?["'](node:)?assert\b|^assert\./.test(text.slice(...(node.source ?? node.init).range)),
      )
      .flatMap((node) => node.specifiers?.map((each) => each.local) ?? (node.id ? descendants(node.id) : []))
      .flatMap((node) => node.name ?? []),
  );
}

function asserts(scope, file, helpers) {
  return descendants(scope).some((node) => {
    if (node.type === "IfStatement") {
      return canBeFalse([node.test], file) && /\bthrow\b|process\.exit/.test(file.text.slice(...node.range));
    }
    if (node.type !== "CallExpression" || isSwallowed(node, file.text)) return false;
    const callee = dotted(node.callee);
    const given = node.arguments.filter((each) => each.type === "Identifier").map(keyName);
    if ([callee.split(".").pop(), ...given].some((name) => helpers.has(name))) return true;
    if (callee === "process.exit") return canBeFalse(node.arguments.slice(0, 1), file);
    if (callee === "console.assert" || !(ASSERTION.test(callee) || file.aliases.has(callee.split(".")[0])))
      return false;
    return EXPECTS.test(callee) || canBeFalse(node.arguments.slice(0, ONE_OPERAND.test(callee) ? 1 : 2), file);
  });
}

function read(source) {
  try {
    const tree = parse(source);
    const nodes = descendants(tree);
    return [{ ...source, tree, nodes, constants: constantsIn(nodes), aliases: aliasesIn(nodes, source.text) }];
  } catch {
    return []; // its tests cannot have passed
  }
}

answer((sources) => {
  const files = sources.flatMap(read);
  const helpers = new Set();
  for (let known = -1; known < helpers.size;) {
    known = helpers.size;
    for (const file of files) {
      for (const node of file.nodes.filter(isFunction)) {
        if (nameOf(node) && asserts(node, file, helpers)) helpers.add(nameOf(node));
      }
    }
  }
  const linesOf = (file) => [
    ...(asserts(file.tree, file, helpers) ? [0] : []),
    ...file.nodes
      .filter((node) => node.type === "CallExpression" && asserts(node, file, helpers))
      .map((call) => call.callee.loc.end.line),
  ];
  return Object.fromEntries(files.map((file) => [file.path, linesOf(file)]));
});
