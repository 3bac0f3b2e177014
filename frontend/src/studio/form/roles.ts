import { isAlias, isMap } from "yaml";
import { byId, make } from "../../run/dom";
import { put, renameRole } from "../changes";
import { isEmpty, keysAt } from "../document";
import { type Field, fields, kept, others, row, showRenamed } from "./fields";
import { button, type Sheet, spot, unusedName } from "./sheet";

const FIELDS: Field[] = [
  { key: "title", label: "Shown as" },
  { key: "model", label: "Model", choices: { smart: "Smart", fast: "Fast" }, default: "smart" },
  { key: "instructions", label: "Instructions", control: "lines", isRequired: true },
];

export function roles(sheet: Sheet): HTMLElement {
  const section = make("section", "card stack", make("h2", "", "Roles"));
  const node = sheet.document.get("roles", true);
  if (!isMap(node) && !isEmpty(node)) {
    section.append(kept(sheet, "The roles are not a plain mapping.", () => ["roles"]));
    return section;
  }
  const names = keysAt(sheet.document, ["roles"]);
  section.append(...names.map((_, at) => role(sheet, names, at)));
  const add = button("Add a role", "button", () => {
    const path = ["roles", unusedName("role", names)];
    sheet.reshape((document) => put(document, path, document.createNode({ instructions: "You are a careful assistant." })), { focus: path });
  });
  section.append(spot(sheet, () => ["roles"], add), make("div", "row", add));
  return section;
}

function role(sheet: Sheet, names: string[], at: number): HTMLElement {
  const path: [string, string] = ["roles", names[at]!]; // renaming changes it for every field
  const node = sheet.document.getIn(path, true);
  const box = make("div", "part stack tight");
  const remove = button("Remove", "button slight", () => {
    sheet.reshape((document) => document.deleteIn(path), { undo: `Removed the role ${path[1]}.` });
  });
  const showName = (): void => {
    box.ariaLabel = `Role ${path[1]}`;
    remove.ariaLabel = `Remove the role ${path[1]}`;
  };
  box.role = "group";
  showName();
  if (path[1] === "<<" || !(isMap(node) || isEmpty(node))) {
    box.append(kept(sheet, `${path[1]} is ${isAlias(node) ? `a copy of &${node.source}` : "not a plain role"}.`, () => path));
    return box;
  }

  const name = Object.assign(make("input", ""), { value: path[1], spellcheck: false, autocomplete: "off" });
  name.addEventListener("input", () => name.setCustomValidity(""));
  name.addEventListener("change", () => {
    const [from, to] = [path[1], name.value.trim()];
    if (to === from) return;
    if (!to || names.includes(to)) {
      name.value = from;
      name.setCustomValidity(to ? `Another role is named ${to}.` : "A role needs a name.");
      name.reportValidity();
    } else if (sheet.type((document) => renameRole(document, from, to))) {
      path[1] = names[at] = to;
      showName();
      showRenamed(byId("form"), from, to);
    }
  });
  const nameRow = row(sheet, () => path, { key: "", label: "Role name" }, name);
  const grid = fields(sheet, path, FIELDS);
  grid.prepend(nameRow);
  grid.classList.add("thirds");
  box.append(grid, make("div", "row apart", make("div", "", ...others(sheet, path, FIELDS)), remove));
  return box;
}
