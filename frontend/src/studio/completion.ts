/** Offers keys and values from the schema, and the names that this team has given to its roles and steps. */
import type { Completion, CompletionContext, CompletionResult, CompletionSource } from "@codemirror/autocomplete";
import { type Document, isSeq, visit } from "yaml";
import { NAMES_A_ROLE, SECTIONS_WITH_ROLES } from "./changes";
import { keysAt, parse, type Path, textAt } from "./document";
import { pathOf } from "./places";
import { allowedAt, type Schema, shapes } from "./schema";

const CURSOR = "\ue000"; // stands for the word being typed, so that the parser can say where that is

export function completion(schemaUrl: string): CompletionSource {
  let schema: Schema | undefined;
  return async (context) => {
    schema ??= await fetch(schemaUrl).then((response) => (response.ok ? response.json() : undefined)).catch(() => undefined);
    return complete(context, schema ?? {});
  };
}

function complete(context: CompletionContext, root: Schema): CompletionResult | null {
  const { doc } = context.state;
  const line = doc.lineAt(context.pos);
  const from = context.matchBefore(/\w[\w-]*/)?.from ?? context.pos;
  const [before, after] = [doc.sliceString(line.from, from), doc.sliceString(context.pos, line.to)];
  if (from === context.pos && !context.explicit) return null;

  const hasColon = /^[\w-]*:/.test(after);
  const colon = /^\s*(- +)*$/.test(before) && !hasColon ? ": " : "";
  const document = parse(doc.sliceString(0, from) + CURSOR + colon + doc.sliceString(context.pos));
  const validFor = /^[\w-]*$/;
  if (/\{\{\s*$/.test(before)) return { from, validFor, options: templateNames(document, from) };

  const place = locate(document);
  if (!place?.word.startsWith(CURSOR)) return null;
  const schemas = allowedAt(root, document, place.path, place.word);
  const given = keysAt(document, place.path);
  const mayBeAValue = !place.isKey || (typeof place.path.at(-1) === "number" && given.length === 1); // as in `- writer`
  const options = [
    ...(place.isKey ? keys(root, schemas, given, hasColon) : []),
    ...(mayBeAValue ? values(schemas, document, place.path) : []),
  ];
  return { from, validFor, options };
}

function locate(document: Document): { path: Path; word: string; isKey: boolean } | undefined {
  let found: ReturnType<typeof locate>;
  visit(document, {
    Scalar(position, node, ancestors) {
      if (!String(node.value).includes(CURSOR)) return undefined;
      found = { path: pathOf([...ancestors, node]), word: String(node.value), isKey: position === "key" };
      return visit.BREAK;
    },
  });
  return found;
}

function keys(root: Schema, schemas: Schema[], given: string[], hasColon: boolean): Completion[] {
  const offered = new Map<string, Completion>();
  for (const { properties = {}, required = [] } of schemas) {
    for (const [label, schema] of Object.entries(properties)) {
      const boost = required.includes(label) ? 1 : 0;
      if (given.includes(label) || (offered.get(label)?.boost ?? -1) >= boost) continue;
      const info = shapes(root, schema).find((each) => each.description)?.description;
      offered.set(label, { label, info, boost, type: "property", apply: hasColon ? label : `${label}: ` });
    }
  }
  return [...offered.values()];
}

function values(schemas: Schema[], document: Document, path: Path): Completion[] {
  const listed = schemas.flatMap((each) => each.enum ?? (each.type === "boolean" ? [true, false] : [each.const]));
  const key = path.filter((part) => typeof part === "string").at(-1) ?? "";
  const roles = SECTIONS_WITH_ROLES.has(`${path[0]}`) && NAMES_A_ROLE.has(key) ? keysAt(document, ["roles"]) : [];
  const info = schemas.find((each) => each.description)?.description;
  return [
    ...[...new Set(listed)].filter((value) => value != null).map((value) => ({ label: `${value}`, info, type: "enum" })),
    ...roles.map((label) => ({ label, detail: "role", info: textAt(document, ["roles", label, "instructions"]).slice(0, 200) })),
  ];
}

function templateNames(document: Document, cursor: number): Completion[] {
  const names = [
    { label: "goal", info: "The buyer's request." },
    { label: "files", info: "The text of every file so far, by its path." },
    ...keysAt(document, ["inputs"]).map((label) => ({ label, info: "An input that the buyer gives." })),
    ...keysAt(document, ["facts"]).map((label) => ({ label, info: "One of this team's facts." })),
  ];
  const steps = document.get("steps", true);
  visit(isSeq(steps) ? steps : null, {
    Map(position, step) {
      const id = step.get("id");
      const isEarlier = typeof position === "number" && step.range && step.range[1] <= cursor;
      if (isEarlier && typeof id === "string") names.push({ label: id, info: "The output of an earlier step." });
    },
  });
  return names.map((name) => ({ ...name, type: "variable" }));
}
