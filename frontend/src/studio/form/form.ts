/** The form view. It keeps nothing of its own: it is drawn from the text, and every control changes the text. */
import { isMap } from "yaml";
import { byId, make } from "../../run/dom";
import { type Change, changed, dotted, isEmpty, parse, type Path } from "../document";
import type { Problem, Vocabulary } from "../server";
import { details, presentation } from "./details";
import { roles } from "./roles";
import { button, type Outcome, type Sheet, type Spot } from "./sheet";
import { steps } from "./steps";

const LARGE_CHARS = 6_000;
const MAX_CHARS = 100_000; // each change reads the whole file several times

export class Form {
  private spots: Spot[] = [];
  private problems: Problem[] = [];
  private readonly opened = new Set<string>();

  constructor(
    private readonly file: { text: string },
    private readonly vocabulary: Vocabulary,
    private readonly showInYaml: (place: Path | number) => void,
  ) {}

  draw(): void {
    const { text } = this.file;
    this.spots = [];
    this.say();
    if (text.length > MAX_CHARS) return this.giveWay(`The form shows files of up to ${MAX_CHARS.toLocaleString("en")} characters.`, 1);
    const document = parse(text);
    const line = document.errors[0]?.linePos?.[0].line ?? 1;
    if (document.errors.length || !(isMap(document.contents) || isEmpty(document.contents))) {
      return this.giveWay(`The form cannot show this text until the YAML near line ${line} is corrected.`, line);
    }
    const { vocabulary, spots, opened, showInYaml } = this;
    const isLarge = text.length > LARGE_CHARS;
    const sheet: Sheet = { document, vocabulary, isLarge, spots, opened, showInYaml, type: this.type, reshape: this.reshape };
    byId("form").replaceChildren(details(sheet), roles(sheet), steps(sheet), presentation(sheet));
    this.mark(this.problems);
  }

  mark(problems: Problem[]): void {
    this.problems = problems;
    for (const { control, errors } of this.spots) {
      control.ariaInvalid = null;
      errors.replaceChildren();
    }
    for (const { field, message } of problems) {
      const spot = this.nearest(field);
      if (!spot) continue;
      const rest = field.slice(dotted(spot.path()).length).replace(/^\./, "");
      spot.errors.append(make("li", "", rest ? `${rest}: ${message}` : message.replace(/^(?=[a-z])/, "This ")));
      if (!rest && spot.control.matches("input, textarea, select")) spot.control.ariaInvalid = "true";
    }
  }

  /** Whether the form has a place for exactly this field. */
  reveal(field: string): boolean {
    const control = this.find(field)?.control;
    if (!control) return false;
    control.closest(".part")?.querySelector<HTMLElement>(':scope > .step-head > [aria-expanded="false"]')?.click();
    control.closest("details")?.toggleAttribute("open", true);
    control.focus({ preventScroll: true });
    control.scrollIntoView({ block: "center" });
    if (control instanceof HTMLInputElement) control.select();
    return true;
  }

  private readonly type = (change: Change): boolean => {
    try {
      this.file.text = changed(this.file.text, change);
    } catch (error) {
      this.say(`The form cannot make that change, so make it in the YAML. ${(error as Error).message}`);
      return false;
    }
    this.say();
    return true;
  };

  private readonly reshape = (change: Change, { focus, action, undo }: Outcome): void => {
    const before = this.file.text;
    if (!this.type(change)) return;
    this.problems = []; // they name steps by their old places
    this.draw();
    if (undo) {
      const back = button("Undo", "button slight", () => {
        this.file.text = before;
        this.draw();
        byId("form").focus({ preventScroll: true });
      });
      this.say(undo, back);
      back.focus({ preventScroll: true });
    }
    const control = focus && this.find(dotted(focus))?.control;
    if (action) (control?.parentElement?.querySelector<HTMLElement>(`[data-action="${action}"]:enabled`) ?? control)?.focus();
    else if (focus) this.reveal(dotted(focus));
  };

  private find(field: string): Spot | undefined {
    return this.spots.find((spot) => dotted(spot.path()) === field);
  }

  private nearest(field: string): Spot | undefined {
    const shorter = field.replace(/(\.[^.[]*|\[\d+\])$/, "");
    return this.find(field) ?? (shorter === field ? undefined : this.nearest(shorter));
  }

  private say(...content: (string | Node)[]): void {
    byId("form-news").replaceChildren(...content);
  }

  private giveWay(reason: string, line: number): void {
    const open = button("Open the YAML", "button", () => this.showInYaml(line));
    byId("form").replaceChildren(make("div", "card stack empty", make("p", "", reason), open));
  }
}
