/** The page of one draft: wires the editor, the form, saving and the three things that can be done with the text. */
import { byId, link } from "../run/dom";
import { choose } from "./clash";
import { completion } from "./completion";
import { dotted, type Path } from "./document";
import { Editor } from "./editor";
import { showFindings } from "./findings";
import { Form } from "./form/form";
import { lineOf, pathOfStep } from "./places";
import { Saver, type State } from "./saving";
import { Clash, type Findings, type Opening, post, type Problem } from "./server";

const VIEWS = ["form", "yaml", "dry"] as const;
type View = (typeof VIEWS)[number];

const STATES: Record<State, [words: string, tone: string]> = {
  saved: ["Saved", ""],
  saving: ["Saving…", "live"],
  retrying: ["Not saved", "warn"],
  refused: ["Not saved", "bad"],
  clash: ["Not saved", "bad"],
};

const opening: Opening = JSON.parse(byId("opening").textContent);
const editor = new Editor(byId("editor"), opening.text, completion(opening.urls.schema), () => saver.typed());
const form = new Form(editor, opening.vocabulary, showInYaml);
const saver = new Saver(opening, {
  text: () => editor.text,
  onState(state, reason) {
    const [words, tone] = STATES[state];
    if (byId("save-state").textContent !== words) byId("save-state").textContent = words;
    byId("save-state").className = `badge ${tone}`;
    warn("save-trouble", reason);
  },
  onFindings,
  async onClash(stored) {
    finishTyping();
    editor.text = await choose(editor.text, stored, opening.urls.set_aside);
    show(view === "dry" ? "form" : view);
    byId(`tab-${view}`).focus();
    await saver.resumeFrom(stored);
  },
});
let view: View = "form";
let problems: Problem[] = [];
let isActing = false;

function onFindings(findings: Findings): void {
  problems = findings.problems;
  showFindings(findings, ({ field, line }) => (view === "form" && form.reveal(field)) || showInYaml(line));
  editor.mark(problems);
  form.mark(problems);
  if (findings.diagram !== null) {
    byId("closed-warning").hidden = !findings.has_closed_prompts;
    warn("action-trouble", "");
  }
}

/** On a narrow screen they are far below the text. */
function focusFindings(): void {
  byId(problems.length ? "problem-list" : "diagram").querySelector("button")?.focus();
}

function warn(id: string, message: string): void {
  if (byId(id).textContent !== message) byId(id).textContent = message;
}

/** A field of the form may hold back what was typed in it until it is left. */
function finishTyping(): void {
  const field = document.activeElement;
  if (!(field instanceof HTMLElement && byId("form").contains(field))) return;
  field.blur();
  field.focus({ preventScroll: true });
}

function show(chosen: View): void {
  view = chosen;
  for (const each of VIEWS) {
    byId(`tab-${each}`).ariaSelected = `${each === view}`;
    byId(`tab-${each}`).tabIndex = each === view ? 0 : -1;
    byId(`panel-${each}`).hidden = each !== view;
  }
  history.replaceState(null, "", view === "yaml" ? "#yaml" : location.pathname);
  if (view === "form") form.draw();
}

function showInYaml(place: Path | number): void {
  show("yaml");
  editor.goTo(typeof place === "number" ? place : lineOf(editor.text, place));
}

/** Does something with the text on screen, once the store has it and has found it valid. */
async function act(what: string, action: (revision: string) => Promise<void> | void): Promise<void> {
  if (isActing) return;
  isActing = true;
  byId("workbench").ariaBusy = "true";
  try {
    if (!(await saver.flush())) warn("action-trouble", byId("clash").hidden ? `The text must be saved before ${what}.` : "");
    else if (!problems.length) await action(`${saver.revision}`);
    else {
      warn("action-trouble", `Correct the problems before ${what}.`);
      focusFindings();
    }
  } catch (error) {
    if (error instanceof Clash) await saver.flush();
    else warn("action-trouble", (error as Error).message);
  }
  isActing = false;
  byId("workbench").ariaBusy = null;
}

function dryRun(): Promise<void> {
  const fields = byId("dry-form") as HTMLFormElement;
  return act("a dry run", async (revision) => {
    const body = new FormData(fields);
    body.set("revision", revision);
    const focused = document.activeElement?.id;
    const answer = await post<{ fields: string; report: string }>(opening.urls.dry_run, body);
    byId("dry-fields").innerHTML = answer.fields; // the server's own templates, with all text escaped
    byId("dry-report").innerHTML = answer.report;
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  });
}

function open(chosen: View): void {
  show(chosen);
  if (chosen !== "dry") return;
  byId("dry-report").replaceChildren(); // it was of an earlier text
  void dryRun();
}

VIEWS.forEach((each, at) => {
  const tab = byId(`tab-${each}`);
  tab.addEventListener("click", () => open(each));
  tab.addEventListener("keydown", ({ key }) => {
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[key];
    if (next !== undefined) byId(`tab-${VIEWS.at(next % VIEWS.length)}`).focus();
  });
});

byId("validity").addEventListener("click", focusFindings);

byId("dry-form").addEventListener("submit", (event) => {
  event.preventDefault();
  void dryRun();
});

byId("test-run").addEventListener("click", () =>
  act("a test run", async (revision) => location.assign((await post<{ url: string }>(opening.urls.test_run, { revision })).url)),
);

for (const [id, what] of Object.entries({ improve: "improving", publish: "publishing" })) {
  byId(id).addEventListener("click", (event) => {
    event.preventDefault();
    void act(what, () => location.assign((byId(id) as HTMLAnchorElement).href));
  });
}

byId("download").addEventListener("click", () => {
  const anchor = link(URL.createObjectURL(new Blob([editor.text], { type: "application/yaml" })), "");
  anchor.download = `${/^name: *["']?([\w-]{1,60})/m.exec(editor.text)?.[1] ?? "team"}.yaml`;
  anchor.click();
  URL.revokeObjectURL(anchor.href);
});

byId("workbench").addEventListener("click", ({ target }) => {
  const id = (target as Element).closest("button")?.closest<HTMLElement>("[data-stage]")?.dataset.stage;
  const path = id && pathOfStep(editor.text, id);
  if (!path) return;
  if (view === "dry") show("form");
  if (view === "yaml" || !form.reveal(dotted(path))) showInYaml(path);
});

addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  finishTyping();
  void saver.flush();
});
addEventListener("online", () => saver.isSaved || saver.flush());
addEventListener("beforeunload", (event) => {
  finishTyping();
  if (!saver.isSaved) event.preventDefault();
});

show(location.hash === "#yaml" ? "yaml" : "form");
onFindings(opening.findings);
