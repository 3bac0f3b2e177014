/** The controls of the form, each bound to one key of the file. */
import { isMap, isScalar, isSeq, type YAMLSeq } from "yaml";
import { make } from "../../run/dom";
import { setList, setText, unset } from "../changes";
import { isEmpty, keysAt, type Path, textAt } from "../document";
import { button, type Sheet, spot } from "./sheet";

const PAUSE_MS = 250;

export interface Field {
  key: string; // with dots, if it is further down
  label: string;
  control?: "lines" | "code" | "list" | "role" | "roles";
  choices?: Record<string, string>; // value → label; "" is the key left out
  default?: string; // the choice that holds when the key is left out
  help?: string;
  isRequired?: boolean;
}

/** The fields of the mapping at `base`. */
export function fields(sheet: Sheet, base: Path, wanted: Field[]): HTMLElement {
  const editable = wanted.filter((field) => canEdit(sheet, base, field));
  return make("div", "controls", ...editable.map((field) => labelled(sheet, base, field)));
}

/** A line about the keys at `base` that none of its fields shows, if there are any. */
export function others(sheet: Sheet, base: Path, wanted: Field[], shownElsewhere: string[] = []): HTMLElement[] {
  const shown = [...wanted.filter((field) => canEdit(sheet, base, field)).map((field) => field.key), ...shownElsewhere];
  const paths = keysAt(sheet.document, base).flatMap((key) => {
    const isPartlyShown = shown.some((each) => each.startsWith(`${key}.`));
    return isPartlyShown ? keysAt(sheet.document, [...base, key]).map((inner) => [key, inner]) : [[key]];
  });
  const unshown = paths.filter((path) => !shown.includes(path.join(".")));
  const names = unshown.map((path) => path.join(".")).join(", ");
  return unshown.slice(0, 1).map((first) => kept(sheet, `Also has ${names}.`, () => [...base, ...first]));
}

export function kept(sheet: Sheet, what: string, path: () => Path): HTMLElement {
  const edit = button("Edit in YAML", "as-link", () => sheet.showInYaml(path()));
  return make("p", "muted small", `${what} The form keeps this as it is. `, edit);
}

export function row(sheet: Sheet, path: () => Path, field: Field, control: HTMLElement): HTMLElement {
  const errors = spot(sheet, path, control);
  const label = make("label", "", field.label);
  label.htmlFor = control.id = `control-${sheet.spots.length}`;
  const isWide = field.control === "lines" || field.control === "code" || field.control === "roles";
  const box = make("div", isWide ? "field wide" : "field", label, control);
  if (field.control === "roles") control.setAttribute("aria-label", field.label);
  if (field.help) {
    const help = Object.assign(make("p", "muted small", field.help), { id: `${control.id}-help` });
    control.setAttribute("aria-describedby", `${help.id} ${errors.id}`);
    box.append(help);
  }
  box.append(errors);
  return box;
}

/** Not if it is an alias, comes from a merge, or has a shape that the control cannot show. */
function canEdit({ document }: Sheet, base: Path, field: Field): boolean {
  const path = [...base, ...field.key.split(".")];
  for (let length = base.length; length < path.length; length++) {
    const above = document.getIn(path.slice(0, length), true);
    if (isEmpty(above)) return true;
    if (!isMap(above) || (above.has("<<") && !above.has(path[length]))) return false;
  }
  const node = document.getIn(path, true);
  if (isEmpty(node)) return true;
  return field.control === "list" || field.control === "roles" ? isSeq(node) && node.items.every(isScalar) : isScalar(node);
}

function labelled(sheet: Sheet, base: Path, field: Field): HTMLElement {
  const path = (): Path => [...base, ...field.key.split(".")];
  const write = (value: string | string[]): void => {
    sheet.type((document) => {
      if (!value.length && !field.isRequired) unset(document, path(), base);
      else if (typeof value === "string") setText(document, path(), value);
      else setList(document, path(), value);
    });
  };
  const text = textAt(sheet.document, path()) || (field.default ?? "");
  const items = ((sheet.document.getIn(path(), true) as YAMLSeq | undefined)?.items ?? []).map(String);
  const roles = keysAt(sheet.document, ["roles"]);

  if (field.control === "roles") return row(sheet, path, field, checkboxes(roles, items, write));
  if (field.control === "list") {
    const split = (typed: string): string[] => typed.split(/[,，]/).map((each) => each.trim()).filter(Boolean);
    return row(sheet, path, field, textBox(sheet, items.join(", "), field, (typed) => write(split(typed))));
  }
  if (field.control !== "role" && !field.choices) return row(sheet, path, field, textBox(sheet, text, field, write));

  const select = make("select", "", ...Object.entries(field.choices ?? {}).map(([value, label]) => new Option(label, value)));
  if (field.control === "role") select.append(...roles.map((name) => namingRole(new Option(name, name), name)));
  if (![...select.options].some((option) => option.value === text)) select.prepend(new Option(text || "Choose…", text));
  select.value = text;
  select.addEventListener("change", () => {
    const parent = path().slice(0, -1);
    if (select.value || parent.length === base.length) return write(select.value);
    sheet.reshape((document) => document.deleteIn(parent), { undo: `Removed the ${parent.at(-1)}.` });
  });
  return row(sheet, path, field, select);
}

function textBox(sheet: Sheet, text: string, field: Field, write: (text: string) => void): HTMLElement {
  const isLong = field.control === "lines" || field.control === "code" || text.includes("\n"); // an input drops line breaks
  const box = make(isLong ? "textarea" : "input", field.control === "code" ? "code" : "");
  box.value = text;
  box.autocomplete = "off";
  box.spellcheck = field.control === "lines";
  let timer = 0;
  const commit = (): void => {
    clearTimeout(timer);
    timer = 0;
    write(box.value);
  };
  box.addEventListener("input", () => {
    if (!sheet.isLarge) return commit();
    clearTimeout(timer);
    timer = setTimeout(commit, PAUSE_MS);
  });
  box.addEventListener("blur", () => timer && commit());
  return box;
}

/** The order in which they are ticked is kept, since members speak in turn. */
function checkboxes(roles: string[], chosen: string[], write: (names: string[]) => void): HTMLElement {
  const boxes = [...new Set([...chosen, ...roles])].map((name) =>
    Object.assign(make("input", ""), { type: "checkbox", value: name, checked: chosen.includes(name) }),
  );
  const group = make("div", "row", ...boxes.map((box) => make("label", "choice", box, namingRole(make("span", "", box.value), box.value))));
  group.role = "group";
  group.tabIndex = -1;
  let ticked = boxes.filter((box) => box.checked);
  group.addEventListener("change", () => {
    ticked = [...new Set([...ticked, ...boxes])].filter((box) => box.checked);
    write(ticked.map((box) => box.value));
  });
  return group;
}

export function namingRole<Element extends HTMLElement>(element: Element, name: string): Element {
  element.dataset.role = name;
  return element;
}

/** In place, since drawing the form again would swallow the click that took the focus from the role's name. */
export function showRenamed(form: HTMLElement, from: string, to: string): void {
  for (const element of form.querySelectorAll<HTMLElement>("[data-role]")) {
    if (element.dataset.role !== from) continue;
    element.dataset.role = element.textContent = to;
    const control = element instanceof HTMLOptionElement ? element : element.previousElementSibling;
    if (control instanceof HTMLOptionElement || control instanceof HTMLInputElement) control.value = to;
  }
}
