/** The small live parts of the page, each a fold over the events. */

import { byId, make, usd } from "./dom";
import type { FileRef, RunEvent } from "./events";

export interface Panel {
  apply(event: RunEvent): void;
}

export class Spend implements Panel {
  private spent = 0;
  private readonly reserved = new Map<string, number>();

  constructor(private readonly cap: number) {}

  apply(event: RunEvent): void {
    if (event.type === "call.reserved") {
      this.reserved.set(event.call, event.reserved_micros);
    } else if (event.type === "call.settled") {
      this.reserved.delete(event.call);
      this.spent += event.charged_micros;
    } else {
      return;
    }
    const reserved = [...this.reserved.values()].reduce((sum, micros) => sum + micros, 0);
    byId("spent").textContent = usd(this.spent);
    byId("reserved").textContent = usd(reserved);
    byId("spent-bar").style.width = `${(100 * this.spent) / this.cap}%`;
    byId("reserved-bar").style.width = `${(100 * reserved) / this.cap}%`;
  }
}

export class Stages implements Panel {
  apply(event: RunEvent): void {
    for (const stage of document.querySelectorAll<HTMLElement>("[data-stage]")) {
      const isThis = "step" in event && event.step === stage.dataset.stage;
      if (event.type === "step.started" && isThis) mark(stage, "active", "In progress");
      if (event.type === "step.finished" && isThis) event.skipped ? mark(stage, "skipped", "Not needed") : mark(stage, "done", "Done");
      if (event.type === "run.ended" && stage.dataset.state === "active") mark(stage, "cut", "Unfinished");
    }
  }
}

function mark(stage: HTMLElement, state: string, words: string): void {
  stage.dataset.state = state;
  stage.querySelector(".state")?.replaceChildren(words);
}

export class Working implements Panel {
  private readonly calls = new Map<string, string>();

  apply(event: RunEvent): void {
    if (event.type === "call.reserved") this.calls.set(event.call, `${event.role} is working on: ${event.title}`);
    else if (event.type === "call.settled") this.calls.delete(event.call);
    else if (event.type !== "step.started") return;
    const [first, ...others] = this.calls.values();
    const more = others.length ? `, with ${others.length} more` : "";
    document.getElementById("working")?.replaceChildren(first ? first + more : "Working");
    document.querySelector("#outcome:not([data-ended]) .badge")?.replaceChildren("Running");
  }
}

export class Files implements Panel {
  private files: Record<string, FileRef | null> = {};

  constructor(private readonly base: string) {}

  apply(event: RunEvent): void {
    if (event.type === "file.written") this.files = { ...this.files, [event.path]: event.file };
    else if (event.type === "step.finished") this.files = { ...this.files, ...event.changed };
    else if (event.type === "run.ended") this.files = event.files;
    else return;
    const paths = Object.keys(this.files).filter((path) => this.files[path]);
    byId("files").replaceChildren(...paths.sort().map((path) => this.link(path)));
    byId("no-files").hidden = paths.length > 0;
  }

  private link(path: string): HTMLElement {
    const link = make("a", "", path);
    link.href = `${this.base}/${path.split("/").map(encodeURIComponent).join("/")}`;
    return make("li", "", link);
  }
}
