/** What the server made of the text: its problems, and the diagram of the last text that had none. */
import { byId, make } from "../run/dom";
import { button } from "./form/sheet";
import type { Findings, Problem } from "./server";

let drawn: string | null = null;

export function showFindings({ title, problems, diagram }: Findings, goTo: (problem: Problem) => void): void {
  byId("title").textContent = title;
  document.title = `${title} · Studio · AgentStore`;

  const validity = byId("validity");
  validity.textContent = problems.length ? `${problems.length} problem${problems.length > 1 ? "s" : ""}` : "Valid";
  validity.className = `badge ${problems.length ? "bad" : "good"}`;
  byId("problems").hidden = !problems.length;
  const rows = problems.map((problem) => {
    const row = button("", "problem", () => goTo(problem));
    row.append(make("span", "muted", `Line ${problem.line} · `, make("code", "", problem.field)), " ", make("span", "", problem.message));
    return make("li", "", row);
  });
  const list = byId("problem-list");
  if (list.textContent !== rows.map((row) => row.textContent).join("")) list.replaceChildren(...rows); // or the focus would go

  if (diagram !== null && diagram !== drawn) draw((drawn = diagram));
  byId("diagram-old").hidden = diagram !== null || drawn === null;
}

function draw(html: string): void {
  const box = byId("diagram");
  const stageOf = (nest: Element): string | undefined => nest.parentElement?.dataset.stage;
  const folded = new Set([...box.querySelectorAll("details:not([open])")].map(stageOf));
  box.innerHTML = html; // the server's own template, with the creator's text escaped
  for (const nest of box.querySelectorAll("details")) nest.open = !folded.has(stageOf(nest));
  for (const name of box.querySelectorAll("button")) name.ariaPressed = null;
}
