/** Reads a team file as the server does, and changes it without disturbing the lines that a change leaves alone. */
import { type Document, isMap, isScalar, isSeq, type Pair, parseDocument, type ToStringOptions, visit } from "yaml";

export type Path = readonly (string | number)[];
export type Change = (document: Document) => void;

let latest = { whole: "", pieces: [""] }; // what one change ends with, the next begins with

/** Every scalar is text or null, so `no` and `3.10` are written back as they were typed. */
export function parse(text: string): Document {
  const document = parseDocument(text, { schema: "failsafe", customTags: ["null"] });
  visit(document, {
    Map(_, map) {
      if (map.flow) map.items = withCommasKept(map.items, text);
    },
    Seq(_, list) {
      const first = list.items[0]; // a comment above it is about it, and should move with it
      if (list.flow || !isMap(first) || first.commentBefore) return;
      [first.commentBefore, list.commentBefore] = [list.commentBefore, null];
    },
  });
  return document;
}

/** To YAML, `{says: short, plain words}` has a second key with no value. To the server it is one sentence. */
function withCommasKept(pairs: Pair[], text: string): Pair[] {
  const kept: Pair[] = [];
  for (const pair of pairs) {
    const [before, key] = [kept.at(-1)?.value, pair.key];
    const isBare = pair.value === null && isScalar(key) && key.type === "PLAIN";
    if (isBare && isScalar(before) && before.type === "PLAIN" && before.value && key.range) {
      before.value = `${before.value}${text[key.range[0] - 1] === "," ? "," : ", "}${key.source}`;
    } else kept.push(pair);
  }
  return kept;
}

/** Throws if the text is not YAML, or if the change would leave an alias without its anchor. */
export function changed(text: string, change: Change): string {
  const document = parse(text);
  const style = styleOf(text);
  const [typed, before] = [pieces(text, document), print(document, style)];
  const printed = before === latest.whole ? latest.pieces : pieces(before);
  change(document);
  const whole = print(document, style);
  latest = { whole, pieces: pieces(whole) };
  if (typed.length !== printed.length) return whole;

  // Printing refolds and respaces everything, so each piece that prints as it did before goes back to how it was typed.
  const asTyped = new Map<string, string[]>();
  printed.forEach((piece, at) => asTyped.set(piece, [...(asTyped.get(piece) ?? []), typed[at]!]));
  const restored = latest.pieces.map((piece) => asTyped.get(piece)?.shift() ?? piece).join("");
  const check = parse(restored);
  if (check.errors.length) return whole;
  const reprinted = print(check, style);
  return reprinted === whole || reprinted === print(parse(whole), style) ? restored : whole;
}

function print(document: Document, style: ToStringOptions): string {
  visit(document, {
    Scalar(_, node) {
      const text = String(node.value); // as a block, one that begins with white space can be read back changed
      if (/^\s/.test(text) && text.includes("\n")) node.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString(style);
}

/** The text, cut at each line on which a key or an item of a block begins. */
function pieces(text: string, document = parse(text)): string[] {
  const cuts = new Set([0]);
  visit(document, {
    Collection(_, collection) {
      if (collection.flow) return visit.SKIP;
      for (const item of collection.items) {
        const first = isSeq(collection) ? item : (item as Pair).key;
        const start = (first as { range?: number[] } | null)?.range?.[0];
        if (start) cuts.add(text.lastIndexOf("\n", start - 1) + 1);
      }
      return undefined;
    },
  });
  const starts = [...cuts].sort((a, b) => a - b);
  return starts.map((start, at) => text.slice(start, starts[at + 1]).replace(/(?<!\n)$/, "\n"));
}

function styleOf(text: string): ToStringOptions {
  const indent = /^roles:.*\n(?: *(?:#.*)?\n)*( +)/m.exec(text)?.[1]?.length ?? 2;
  const indentSeq = !/^steps:.*\n(?: *(?:#.*)?\n)*-/m.test(text);
  return { indent, indentSeq, lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true };
}

export function textAt(document: Document, path: Path): string {
  const node = document.getIn(path, true);
  return isScalar(node) ? String(node.value ?? "") : "";
}

export function keysAt(document: Document, path: Path): string[] {
  const node = document.getIn(path, true);
  return isMap(node) ? node.items.map(keyOf) : [];
}

export function keyOf(pair: Pair): string {
  return isScalar(pair.key) ? (pair.key.source ?? String(pair.key.value)) : String(pair.key);
}

export function isEmpty(node: unknown): boolean {
  return node === undefined || node === null || (isScalar(node) && node.value === null);
}

/** As the server names a field: `steps[0].ask`. */
export function dotted(path: Path): string {
  return path.map((part) => (typeof part === "number" ? `[${part}]` : `.${part}`)).join("").slice(1);
}
