import { type Document, isMap, isSeq, visit } from "yaml";
import { make } from "../../run/dom";
import { insert, move } from "../changes";
import { isEmpty, keysAt, type Path, textAt } from "../document";
import { fields, kept, namingRole, others } from "./fields";
import { FIRST_FIELDS, GATE_FIELDS, type Kind, kindOf, KINDS } from "./kinds";
import { button, type Sheet, spot, unusedName } from "./sheet";

export function steps(sheet: Sheet): HTMLElement {
  return make("section", "card stack", make("h2", "", "Steps"), stepList(sheet, ["steps"], ""));
}

function stepList(sheet: Sheet, path: Path, group: string): HTMLElement {
  const count = lengthOf(sheet.document, path);
  if (count === undefined) return kept(sheet, "These steps are an alias, or not a list.", () => path);
  const items = Array.from({ length: count }, (_, at) => step(sheet, path, at, count));

  const kind = make("select", "", ...Object.entries(KINDS).map(([value, { label }]) => new Option(label, value)));
  kind.ariaLabel = group ? `Kind of step to add to ${group}` : "Kind of step to add";
  const add = button(group ? `Add to ${group}` : "Add a step", group ? "button slight" : "button", () => {
    const change = (document: Document): void => insert(document, path, count, document.createNode(fresh(document, kind.value)));
    sheet.reshape(change, { focus: [...path, count, "id"] });
  });
  return make("div", "stack tight", make("ol", "stack tight plain", ...items), spot(sheet, () => path, add), make("div", "row adding", kind, add));
}

function step(sheet: Sheet, list: Path, at: number, count: number): HTMLElement {
  const path = [...list, at];
  const name = kindOf(keysAt(sheet.document, path), sheet.vocabulary.kinds);
  const kind = KINDS[name ?? ""];
  let id = textAt(sheet.document, [...path, "id"]) || `step ${at + 1}`;

  const box = make("li", "part stack tight");
  const body = make("div", "stack tight");
  const heading = make("strong", "", id);
  const toggle = button("", "disclose", () => show(body.hidden === true));
  const show = (isOpen: boolean): void => {
    [body.hidden, toggle.ariaExpanded] = [!isOpen, `${isOpen}`];
    sheet.opened[isOpen ? "add" : "delete"](id);
  };
  const role = make("span", "muted small");
  const showRole = (name: string): void => namingRole(role, name).replaceChildren(name);
  showRole(textAt(sheet.document, [...path, "role"]));
  toggle.append(heading, " ", make("span", "badge", kind?.label ?? name ?? "Other"), " ", role);
  const errors = spot(sheet, () => path, toggle);
  const moves = make("div", "moves");
  const showMoves = (): void => moves.replaceChildren(...moveButtons(sheet, list, at, count, id));
  showMoves();
  show(sheet.opened.has(id));

  const firstSpot = sheet.spots.length;
  body.append(...stepFields(sheet, path, kind));
  const whenTyped = (key: string, react: (value: string) => void): void => {
    const control = sheet.spots.slice(firstSpot).find((each) => each.path().at(-1) === key)?.control as HTMLInputElement | undefined;
    control?.addEventListener("input", () => react(control.value));
  };
  whenTyped("role", showRole);
  whenTyped("id", (typed) => {
    heading.textContent = id = typed || `step ${at + 1}`;
    show(true);
    showMoves();
  });

  box.append(make("div", "step-head", toggle, moves), errors, body);
  if (kind?.nests) box.append(make("div", "nested", stepList(sheet, [...path, kind.nests], id)));
  return box;
}

function stepFields(sheet: Sheet, path: Path, kind: Kind | undefined): HTMLElement[] {
  if (!isMap(sheet.document.getIn(path, true))) return [kept(sheet, "This step is an alias, or not a mapping.", () => path)];
  const own = [...FIRST_FIELDS, ...(kind?.fields ?? [])];
  const shown = fields(sheet, path, own);
  const gates = make("details", "", make("summary", "", "Review, check and condition"), fields(sheet, path, GATE_FIELDS));
  gates.open = GATE_FIELDS.some(({ key }) => textAt(sheet.document, [...path, ...key.split(".")]));
  return [shown, gates, ...others(sheet, path, [...own, ...GATE_FIELDS], kind?.nests ? [kind.nests] : [])];
}

function moveButtons(sheet: Sheet, list: Path, at: number, count: number, id: string): HTMLElement[] {
  const path = [...list, at];
  const made = (action: string, sign: string, label: string, onClick?: () => void): HTMLElement => {
    const element = button(sign, "button slight", () => onClick?.());
    element.ariaLabel = element.title = label;
    element.dataset.action = action;
    element.disabled = !onClick;
    return element;
  };
  const mover = (action: string, sign: string, label: string, to?: [Path, number] | false): HTMLElement =>
    made(action, sign, label, to ? () => sheet.reshape((document) => move(document, path, ...to), { focus: to.flat(), action }) : undefined);

  const above = at > 0 ? kindAt(sheet, [...list, at - 1])?.nests : undefined;
  const inside = above ? [...list, at - 1, above] : undefined;
  const insideCount = inside && lengthOf(sheet.document, inside);
  return [
    mover("up", "↑", `Move ${id} up`, at > 0 && [list, at - 1]),
    mover("down", "↓", `Move ${id} down`, at < count - 1 && [list, at + 1]),
    mover("out", "←", `Move ${id} out of its group`, list.length > 1 && [list.slice(0, -2), Number(list.at(-2)) + 1]),
    mover("in", "→", `Move ${id} into the group above`, inside && insideCount !== undefined && [inside, insideCount]),
    made("remove", "✕", `Remove the step ${id}`, () => sheet.reshape((document) => document.deleteIn(path), { undo: `Removed the step ${id}.` })),
  ];
}

function kindAt(sheet: Sheet, path: Path): Kind | undefined {
  return KINDS[kindOf(keysAt(sheet.document, path), sheet.vocabulary.kinds) ?? ""];
}

/** Undefined if what is there is no list. */
function lengthOf(document: Document, path: Path): number | undefined {
  const node = document.getIn(path, true);
  return isSeq(node) ? node.items.length : isEmpty(node) ? 0 : undefined;
}

/** A step that is valid as it is, so the diagram shows it at once. */
function fresh(document: Document, kind: string): object {
  const taken = [...keysAt(document, ["inputs"]), ...keysAt(document, ["facts"])];
  visit(document, { Map: (_, map) => void taken.push(String(map.get("id"))) });
  const roles = keysAt(document, ["roles"]);
  const id = unusedName(KINDS[kind]!.nests ? "group" : "step", taken);
  const inner = { id: unusedName("step", taken), ...KINDS.ask!.fresh(roles, []) };
  return { id, ...KINDS[kind]!.fresh(roles, [inner]) };
}
