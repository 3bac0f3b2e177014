// What each script declares, uses, imports and exports. inspection/javascript.py draws the conclusions.
"use strict";
const { createRequire, isBuiltin } = require("node:module");
const { answer, descendants, dotted, fromEslint, isFunction, keyName, nameOf, parse } = require("./syntax.cjs");
const globals = fromEslint("globals");

const COMMON_JS = ["module", "exports", "require", "global", "__dirname", "__filename"];
const NEWER_IN_BROWSERS = ["Iterator", "Float16Array", "webkitAudioContext"];
const lineOf = (node) => node.loc.start.line;

function names(tree, nodes) {
  const sourceType = tree.sourceType === "module" ? "module" : "script";
  const scopes = fromEslint("eslint-scope").analyze(tree, { ecmaVersion: 2025, sourceType, fallback: "iteration" });
  const { variables, through } = scopes.globalScope;
  const assigned = nodes.filter((node) => node.type === "AssignmentExpression").map((node) => dotted(node.left));
  const shared = [
    ...variables.map((variable) => variable.name),
    ...through.filter((use) => use.isWriteOnly() && !use.from.isStrict).map((use) => use.identifier.name),
    ...assigned.flatMap((target) => /^(?:window|globalThis|global|self|root|\?)\.([\w$]+)$/.exec(target)?.[1] ?? []),
    ...nodes
      .filter((node) => node.type === "CallExpression" && dotted(node.callee) === "Object.assign")
      .flatMap((call) => call.arguments[1]?.properties?.flatMap(({ key }) => (key ? keyName(key) : [])) ?? []),
  ];
  const probed = nodes.filter((node) => node.operator === "typeof").map((node) => node.argument.name);
  const isPortable = probed.some((name) => [...COMMON_JS, "window", "document", "process"].includes(name));
  const known = new Set([...shared, ...probed]);
  const free = new Map();
  for (const { identifier } of through) {
    if (!known.has(identifier.name) && !free.has(identifier.name)) free.set(identifier.name, lineOf(identifier));
  }
  return { shared, is_portable: isPortable, free: Object.fromEntries(free) };
}

function isInstalled(name) {
  const resolve = createRequire(`${process.cwd()}/`).resolve;
  const folders = resolve.paths(name) ?? [];
  const top = name
    .split("/")
    .slice(0, name.startsWith("@") ? 2 : 1)
    .join("/");
  return isBuiltin(name) || folders.some((folder) => require("node:fs").existsSync(`${folder}/${top}`));
}

function imports(nodes) {
  const isOptional = (node) => node && (node.type === "TryStatement" || isOptional(node.parent));
  return nodes.flatMap((node) => {
    const isRequire = node.type === "CallExpression" && node.callee.name === "require";
    const source = (isRequire ? node.arguments[0] : node.source)?.value;
    if (typeof source !== "string" || isOptional(node)) return [];
    const taken = isRequire
      ? (node.parent.id?.properties ?? []).filter((each) => each.value?.type === "Identifier").map((each) => each.key)
      : (node.specifiers ?? []).map((each) =>
          each.type === "ImportDefaultSpecifier" ? { name: "default" } : each.imported,
        );
    const wanted = taken.filter(Boolean).map(keyName);
    return { source, line: lineOf(node), names: wanted, is_require: isRequire, is_installed: isInstalled(source) };
  });
}

/** Null if they cannot be told without running the script. */
function exportsOf(tree, nodes) {
  const found = [];
  if (tree.sourceType === "module") {
    for (const node of tree.body.filter(({ type }) => type.startsWith("Export"))) {
      if (node.type === "ExportAllDeclaration") return null;
      if (node.type === "ExportDefaultDeclaration") found.push("default");
      else {
        const declared = node.declaration?.declarations ?? (node.declaration ? [node.declaration] : []);
        found.push(...declared.flatMap(({ id }) => descendants(id).flatMap((each) => each.name ?? [])));
        found.push(...node.specifiers.map((each) => keyName(each.exported)));
      }
    }
    return found;
  }
  for (const node of nodes) {
    const { parent } = node;
    if (parent?.property === node || parent?.operator === "typeof") continue;
    if (node.name === "module" && parent.object !== node && !/^(Binary|Logical)/.test(parent.type)) return null;
    if (node.type === "ThisExpression" && parent.type === "CallExpression") return null;
    if (!["exports", "module.exports"].includes(dotted(node)) || /^(If|Logical)/.test(parent.type)) continue;
    const given = parent.left === node ? parent.right.properties : undefined;
    if (parent.object === node && !parent.computed) found.push(parent.property.name);
    else if (given?.every((each) => each.key && !each.computed)) found.push(...given.map((each) => keyName(each.key)));
    else return null;
  }
  return found;
}

function bodyOf(statements, text) {
  if (statements.length === 0) return "empty";
  const [only] = statements;
  if (statements.length > 1) return undefined;
  const source = text.slice(...only.range);
  if (only.type === "ThrowStatement") {
    return /not (yet )?implemented|\bTODO\b/i.test(source) && !/subclass|abstract/i.test(source)
      ? "refuses"
      : undefined;
  }
  if (/^(console\.log\(|alert\(|return )["'][\w ]*(not (yet )?implemented|coming soon)/i.test(source)) return "refuses";
  return /^return\s*(null|undefined|true|false|\d+|""|''|\[\]|\{\})?;?$/.test(source) ? "constant" : undefined;
}

function bareFunctions(tree, nodes, text) {
  return nodes
    .filter((node) => isFunction(node) && node.body.type === "BlockStatement")
    .flatMap((node) => {
      const [name, body] = [nameOf(node), bodyOf(node.body.body, text)];
      if (typeof name !== "string" || !body) return [];
      const within = tree.comments.filter(({ range }) => range[0] > node.range[0] && range[1] < node.range[1]);
      const holder = node.parent.type;
      const isCallback =
        ["Property", "PropertyDefinition", "AssignmentExpression"].includes(holder) && !node.parent.method;
      return {
        name,
        body:
          body === "empty" && (isCallback || name === "constructor" || node.parent.parent?.kind === "let")
            ? "constant"
            : body,
        line: lineOf(node),
        notes: within.map((comment) => comment.value),
        owner: holder === "MethodDefinition" ? (node.parent.parent.parent.id?.name ?? null) : null,
      };
    });
}

function factsOf(source) {
  let tree;
  try {
    tree = parse(source);
  } catch (error) {
    return { error: error.message, line: error.lineNumber ?? 0 };
  }
  const nodes = descendants(tree);
  return {
    is_module: tree.sourceType === "module",
    is_blank: tree.body.length === 0,
    ...names(tree, nodes),
    imports: imports(nodes),
    exports: exportsOf(tree, nodes),
    bare: bareFunctions(tree, nodes, source.text),
    extended: nodes.flatMap((node) => node.superClass?.name ?? []),
    comments: tree.comments.map((comment) => [lineOf(comment), comment.value]),
  };
}

answer((sources) => ({
  scripts: sources.map(factsOf),
  browser: [...Object.keys({ ...globals.builtin, ...globals.browser, ...globals.worker }), ...NEWER_IN_BROWSERS],
  node: [...Object.getOwnPropertyNames(globalThis), "arguments"],
  common_js: COMMON_JS,
}));
