/** What the form can do to a team file. Each changes nodes in place, so that their comments and anchors stay. */
import { type Document, isCollection, isMap, isScalar, isSeq, Pair, Scalar, visit, YAMLMap, YAMLSeq } from "yaml";
import { isEmpty, keyOf, type Path } from "./document";

const LONG_KEYS = ["roles", "steps", "parallel", "repair"]; // a new key reads best above these
export const NAMES_A_ROLE = new Set([
  ...["role", "by", "to", "members", "first", "summary_by", "listens", "sees"],
  ...["instructor", "solver", "planner", "players", "reflects"],
]);
export const SECTIONS_WITH_ROLES = new Set(["steps", "memory"]);
const FREE_FORM = new Set(["returns", "arguments", "setup"]);

export function setText(document: Document, path: Path, typed: string): void {
  const text = typed.replace(/[\x85\u2028\u2029]/g, "\n"); // line breaks to the server, though not to this library
  const old = document.getIn(path, true);
  const node = isScalar(old) ? old : new Scalar(text);
  const isBlock = node.type === "BLOCK_FOLDED" || node.type === "BLOCK_LITERAL";
  node.value = text || null;
  node.source = "";
  if (!text.includes("\n")) node.type = undefined;
  else if (!isBlock) node.type = "BLOCK_LITERAL";
  put(document, path, node);
}

export function setList(document: Document, path: Path, items: string[]): void {
  const old = document.getIn(path, true);
  const list = isSeq(old) ? old : Object.assign(new YAMLSeq(), { flow: true });
  const earlier = list.items.filter(isScalar);
  list.items = items.map((item) => earlier.find((node) => node.value === item) ?? new Scalar(item));
  if (items.some((item) => /[?:]/.test(item))) list.flow = false;
  put(document, path, list);
}

/** Also takes away the mappings that this leaves empty, up to `within`. A key that has a comment stays, as null. */
export function unset(document: Document, path: Path, within: Path): void {
  const parent = document.getIn(path.slice(0, -1), true);
  const pair = isMap(parent) && parent.items.find((each) => keyOf(each) === path.at(-1));
  if (!pair) return;
  const hasComment = [pair.key, pair.value].some((node) => isScalar(node) && (node.comment || node.commentBefore));
  if (hasComment && isScalar(pair.value)) return setText(document, path, "");
  parent.items.splice(parent.items.indexOf(pair), 1);
  if (!parent.items.length && path.length - 1 > within.length) unset(document, path.slice(0, -1), within);
}

export function put(document: Document, path: Path, node: unknown): void {
  const [parentPath, key] = [path.slice(0, -1), String(path.at(-1))];
  if (isEmpty(document.getIn(parentPath, true))) {
    if (parentPath.length) put(document, parentPath, new YAMLMap());
    else document.contents = new YAMLMap();
  }
  const parent = document.getIn(parentPath, true) as YAMLMap;
  unfold(document, parentPath);
  if (parent.has(key)) return parent.set(key, node);
  const long = parentPath.at(-1) === "roles" ? -1 : parent.items.findIndex((pair) => LONG_KEYS.includes(keyOf(pair)));
  const at = long < 0 || LONG_KEYS.includes(key) ? parent.items.length : long;
  parent.items.splice(at, 0, new Pair(new Scalar(key), node));
}

export function insert(document: Document, list: Path, at: number, node: unknown): void {
  if (isEmpty(document.getIn(list, true))) put(document, list, new YAMLSeq());
  unfold(document, list);
  (document.getIn(list, true) as YAMLSeq).items.splice(at, 0, node);
}

/** `list` and `at` are where the item goes once it has been taken out. */
export function move(document: Document, item: Path, list: Path, at: number): void {
  const node = document.getIn(item, true);
  document.deleteIn(item);
  insert(document, list, at, node);
}

export function renameRole(document: Document, from: string, to: string): void {
  const pair = (document.get("roles", true) as YAMLMap).items.find((each) => keyOf(each) === from);
  if (isScalar(pair?.key)) Object.assign(pair.key, { value: to, source: to });
  visit(document, {
    Pair(_, each, ancestors) {
      const isTop = ancestors.length === 2;
      if (isTop ? !SECTIONS_WITH_ROLES.has(keyOf(each)) : FREE_FORM.has(keyOf(each))) return visit.SKIP;
      if (!NAMES_A_ROLE.has(keyOf(each))) return undefined;
      for (const node of isSeq(each.value) ? each.value.items : [each.value]) {
        if (isScalar(node) && node.value === from) node.value = to;
      }
      return undefined;
    },
  });
}

/** Between braces, YAML 1.1, which the server reads, gives more characters a meaning than this library quotes. */
function unfold(document: Document, path: Path): void {
  for (let length = 0; length <= path.length; length++) {
    const node = document.getIn(path.slice(0, length), true);
    if (isCollection(node)) node.flow = false;
  }
}
