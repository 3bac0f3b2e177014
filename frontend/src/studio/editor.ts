/** The YAML editor. It holds the one copy of the text, which the form changes too. */
import type { CompletionSource } from "@codemirror/autocomplete";
import { yaml, yamlLanguage } from "@codemirror/lang-yaml";
import { syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import type { Problem } from "./server";

const templates = new MatchDecorator({ regexp: /\{\{[^{}]*\}\}|\{%[^{}]*%\}/g, decoration: Decoration.mark({ class: "template" }) });
const templateMarks = ViewPlugin.define(
  (view) => ({
    marks: templates.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = templates.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

// Dictation and phone keyboards can type several lines at once. Left to read those back from the page, CodeMirror drops
// a line break at the edge of the part of a long file that it has drawn.
const severalLinesAtOnce = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data?.includes("\n")) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.paste", scrollIntoView: true });
    return true;
  },
});

export class Editor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, text: string, complete: CompletionSource, onChange: () => void) {
    const extensions = [
      basicSetup,
      yaml(),
      yamlLanguage.data.of({ autocomplete: complete }),
      syntaxHighlighting(classHighlighter),
      templateMarks,
      severalLinesAtOnce,
      lintGutter(),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Team file", "aria-describedby": "editor-help", tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && onChange()),
    ];
    this.view = new EditorView({ parent, doc: text.replace(/^\ufeff/, ""), extensions });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Replaces only what differs, so that the cursor and the marks elsewhere stay. */
  set text(next: string) {
    const old = this.text;
    let [from, oldEnd, nextEnd] = [0, old.length, next.length];
    while (from < oldEnd && old[from] === next[from]) from++;
    while (oldEnd > from && nextEnd > from && old[oldEnd - 1] === next[nextEnd - 1]) [oldEnd, nextEnd] = [oldEnd - 1, nextEnd - 1];
    if (old !== next) this.view.dispatch({ changes: { from, to: oldEnd, insert: next.slice(from, nextEnd) } });
  }

  mark(problems: Problem[]): void {
    const diagnostics = problems.map(({ line, field, message }) => ({
      ...this.span(line),
      severity: "error" as const,
      message: `${field}: ${message}`,
    }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  goTo(line: number): void {
    const { from } = this.span(line);
    this.view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    this.view.focus();
  }

  private span(number: number): { from: number; to: number } {
    const { doc } = this.view.state;
    const line = doc.line(Math.min(number, doc.lines));
    return { from: line.to - line.text.trimStart().length, to: line.to };
  }
}
