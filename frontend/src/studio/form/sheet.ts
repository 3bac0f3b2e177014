/** One drawing of the form: the file that it shows, and where each part of the file is on the page. */
import type { Document } from "yaml";
import { make } from "../../run/dom";
import type { Change, Path } from "../document";
import type { Vocabulary } from "../server";

export interface Spot {
  path(): Path; // a role's changes with its name
  control: HTMLElement;
  errors: HTMLElement;
}

export interface Outcome {
  focus?: Path;
  action?: string; // the button there that takes the focus, in place of its control
  undo?: string; // what was done, if it took something away
}

export interface Sheet {
  document: Document;
  vocabulary: Vocabulary;
  isLarge: boolean; // too large to be read again at every key that is typed
  spots: Spot[];
  opened: Set<string>; // the ids of the steps that show their fields
  /** For a change to a value, which leaves the form as it is. */
  type(change: Change): boolean;
  /** For a change after which the form is drawn again. */
  reshape(change: Change, outcome: Outcome): void;
  showInYaml(path: Path): void;
}

export function button(label: string, className: string, onClick: () => void): HTMLButtonElement {
  const element = make("button", className, label);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

/** Gives the list that shows the problems at this path, and those below it that have no nearer place. */
export function spot(sheet: Sheet, path: () => Path, control: HTMLElement): HTMLElement {
  const errors = make("ul", "errorlist small");
  errors.id = `errors-${sheet.spots.length}`;
  control.setAttribute("aria-describedby", errors.id);
  sheet.spots.push({ path, control, errors });
  return errors;
}

export function unusedName(stem: string, taken: string[]): string {
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}_${number}`;
  return name;
}
