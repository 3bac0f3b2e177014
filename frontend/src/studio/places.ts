/** Where things are in the text. */
import { isMap, isNode, isPair, isSeq, visit } from "yaml";
import { keyOf, parse, type Path } from "./document";

export function lineOf(text: string, path: Path): number {
  const document = parse(text);
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent) ? parent.items.find((pair) => keyOf(pair) === path.at(-1))?.key : document.getIn(path, true);
  return text.slice(0, (isNode(node) && node.range?.[0]) || 0).split("\n").length;
}

export function pathOfStep(text: string, id: string): Path | undefined {
  let found: Path | undefined;
  visit(parse(text), {
    Map(position, step, ancestors) {
      const path = pathOf([...ancestors, step]);
      if (typeof position === "number" && path[0] === "steps" && step.get("id") === id) found ??= path;
    },
  });
  return found;
}

/** Of the last of these nodes, each of which holds the next. That of a key is its mapping's. */
export function pathOf(chain: readonly unknown[]): Path {
  return chain.flatMap((each, at): Path => {
    if (isSeq(each)) return [each.items.indexOf(chain[at + 1])];
    return isPair(each) && each.key !== chain[at + 1] ? [keyOf(each)] : [];
  });
}
