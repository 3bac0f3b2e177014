/** The small live parts of the page. */

import type { Addresses } from "./addresses";
import { byId, link, make, usd } from "./dom";
import type { FileRef, Panel, RunEvent } from "./events";

export class Spend implements Panel {
  private readonly open = new Map<string, { role: string; micros: number }>();
  private readonly byRole = new Map<string, number>();

  constructor(private readonly cap: number) {}

  apply(event: RunEvent): void {
    if (event.type === "call.reserved") this.open.set(event.call, { role: event.role, micros: event.reserved_micros ?? 0 });
    else if (event.type === "hire.started") this.open.set(event.step, { role: `${event.title} (hired)`, micros: event.reserved_micros ?? 0 });
    else if (event.type === "question.asked") this.open.set(event.step, { role: "", micros: event.wage_micros ?? 0 });
    else if (event.type === "call.settled") this.settle(event.call, event.charged_micros);
    else if (event.type === "hire.ended") this.settle(event.step, event.charged_micros);
    else if (event.type === "question.answered") this.open.delete(event.step);
    else if (event.type === "wage.paid") this.charge(`${event.role} (wages)`, event.charged_micros);
    else if (event.type === "run.ended") this.open.clear();
    else return;
    const reserved = [...this.open.values()].reduce((sum, each) => sum + each.micros, 0);
    const spent = [...this.byRole.values()].reduce((sum, micros) => sum + micros, 0);
    byId("spent").textContent = usd(spent);
    byId("reserved").textContent = usd(reserved);
    byId("spent-bar").style.width = `${(100 * spent) / this.cap}%`;
    byId("reserved-bar").style.width = `${(100 * reserved) / this.cap}%`;
    const dearestFirst = [...this.byRole].sort(([, one], [, other]) => other - one);
    byId("roles").replaceChildren(...dearestFirst.map(([role, micros]) => share(role, micros, spent)));
  }

  private settle(key: string, micros = 0): void {
    const role = this.open.get(key)?.role;
    this.open.delete(key);
    if (role !== undefined) this.charge(role, micros);
  }

  private charge(role: string, micros: number): void {
    this.byRole.set(role, (this.byRole.get(role) ?? 0) + micros);
  }
}

function share(role: string, micros: number, total: number): HTMLElement {
  const row = make("li", "", make("span", "", role), make("span", "money", usd(micros)));
  row.style.setProperty("--share", `${total ? (100 * micros) / total : 0}%`);
  return row;
}

export class Working implements Panel {
  private readonly calls = new Map<string, string>();

  apply(event: RunEvent): void {
    if (event.type === "call.reserved") this.calls.set(event.call, `${event.role} is working on: ${event.title}`);
    else if (event.type === "hire.started") this.calls.set(event.step, `${event.title} is at work for this team`);
    else if (event.type === "call.settled") this.calls.delete(event.call);
    else if (event.type === "hire.ended") this.calls.delete(event.step);
    else if (event.type !== "step.started" && event.type !== "call.text") return;
    const [first, ...others] = this.calls.values();
    const words = first ? first + (others.length ? `, with ${others.length} more` : "") : "Working";
    const working = document.getElementById("working");
    if (working && working.textContent !== words) working.textContent = words;
    const status = document.querySelector("#outcome .badge.queued");
    status?.replaceChildren("Running");
    status?.classList.replace("queued", "running");
  }
}

export class Files implements Panel {
  private files: Record<string, FileRef | null> = {};
  private settled: Record<string, FileRef | null> = {}; // after the last top-level step, so with rollbacks undone

  constructor(private readonly addresses: Addresses) {}

  apply(event: RunEvent): void {
    if (event.withheld) return;
    if (event.type === "file.written") this.files = { ...this.files, [event.path]: event.file };
    else if (event.type === "step.finished" && !event.step.includes("/")) this.files = this.settled = { ...this.settled, ...event.changed };
    else if (event.type === "step.finished" && Object.keys(event.changed).length) this.files = { ...this.files, ...event.changed };
    else if (event.type === "run.started" || event.type === "run.ended") this.files = this.settled = event.files ?? {};
    else return;
    const paths = Object.keys(this.files).filter((path) => this.files[path]);
    byId("files").replaceChildren(...paths.sort().map((path) => make("li", "", link(this.addresses.file(path), path))));
    byId("no-files").hidden = paths.length > 0;
  }
}

/** The server words the outcome and the verdict, and knows the wallet, so htmx fetches those parts again. */
export class ServerParts implements Panel {
  private request: unknown; // for the outcome, while it is under way
  private isStale = false;

  /** `seen` is the last event that the page was rendered after. */
  constructor(private readonly seen: number) {
    document.addEventListener("htmx:before:request", (event) => {
      if (event.target === byId("outcome")) this.request = requestOf(event);
    });
    document.addEventListener("htmx:finally:request", (event) => {
      if (requestOf(event) !== this.request) return;
      this.request = undefined;
      if (this.isStale) this.fetchOutcome();
    });
  }

  apply(event: RunEvent): void {
    if (event.seq <= this.seen) return;
    if (["run.ended", "question.asked", "question.answered"].includes(event.type)) this.fetchOutcome();
    if (event.type === "run.ended") byId("verdict").dispatchEvent(new Event("ended"));
  }

  /** An event sent to a box that is about to be replaced would be lost, so it waits for the new box. */
  private fetchOutcome(): void {
    this.isStale = this.request !== undefined;
    if (!this.isStale) byId("outcome").dispatchEvent(new Event("ended"));
  }
}

function requestOf(event: Event): unknown {
  return (event as CustomEvent<{ ctx: unknown }>).detail.ctx;
}
