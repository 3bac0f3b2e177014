/** Lights the team's diagram. The server draws one node for each step of the template, which may be taken many times. */

import { badge, byId, make } from "./dom";
import type { EventOf, Panel, RunEvent } from "./events";
import { idsOf, isWithin } from "./keys";

const SKIPPED = ".nest [data-state=skipped]";
const WORDS = {
  active: "In progress",
  waiting: "Waiting",
  done: "Done",
  unmet: "Did not pass",
  skipped: "Skipped",
  failed: "Failed",
  cut: "Unfinished",
};
type State = keyof typeof WORDS;

interface Stage {
  element: HTMLElement;
  label: string;
  active: Set<string>; // keys
  times: number;
  lanes: Map<string, Lane>; // by the key of the item
}

interface Lane {
  chip: HTMLElement;
  active: Set<string>;
}

export class Diagram implements Panel {
  private readonly stages = new Map<string, Stage>();
  private readonly objected = new Set<string>(); // keys whose latest check or review did not pass

  constructor() {
    for (const element of document.querySelectorAll<HTMLElement>("[data-stage]")) {
      const label = element.querySelector(".stage-name")?.textContent ?? "";
      this.stages.set(element.dataset.stage ?? "", { element, label, active: new Set(), times: 0, lanes: new Map() });
    }
    const showSkipped = byId("skipped").querySelector("input");
    showSkipped?.addEventListener("change", () => {
      if (showSkipped.checked) document.querySelectorAll(SKIPPED).forEach(reveal);
    });
  }

  apply(event: RunEvent): void {
    switch (event.type) {
      case "step.started":
        return this.start(event);
      case "step.finished":
        return this.finish(event);
      case "check":
        return this.judge(event.step, event.passed);
      case "review":
        return this.judge(event.step, event.verdict === "approved");
      case "question.asked":
        return mark(this.stageOf(event.step), "waiting");
      case "question.answered":
        return mark(this.stageOf(event.step), "active");
      case "run.ended":
        return this.end(event.status === "failed" ? "failed" : "cut");
    }
  }

  private start(event: EventOf<"step.started">): void {
    const stage = this.stageOf(event.step);
    if (!stage) return;
    if (!stage.active.size) {
      stage.lanes.clear();
      lanesOf(stage)?.replaceChildren();
    }
    stage.active.add(event.step);
    stage.times += 1;
    // A title that is filled in for each item is the item's name, not the step's.
    if (!stage.element.parentElement?.closest("[data-kind=for_each]")) stage.element.querySelector(".stage-name")?.replaceChildren(event.title);
    for (const lane of this.lanesHolding(event.step)) {
      if (event.title !== stage.label) lane.chip.textContent = event.title;
      lane.active.add(event.step);
      lane.chip.className = "badge live";
    }
    mark(stage, "active");
    reveal(stage.element);
    this.countSkipped();
  }

  private finish(event: EventOf<"step.finished">): void {
    const stage = this.stageOf(event.step);
    if (!stage) return;
    if (event.skipped) {
      if (!stage.times) mark(stage, "skipped");
      return this.countSkipped();
    }
    stage.active.delete(event.step);
    for (const lane of this.lanesHolding(event.step)) {
      lane.active.delete(event.step);
      if (!lane.active.size) lane.chip.className = `badge ${this.objected.has(event.step) ? "warn" : "good"}`;
    }
    if (stage.active.size) return mark(stage, "active");
    mark(stage, this.objected.has(event.step) ? "unmet" : "done");
    for (const nest of stage.element.querySelectorAll<HTMLDetailsElement>(":scope > details")) nest.open = false;
  }

  private judge(step: string, hasPassed: boolean): void {
    if (hasPassed) this.objected.delete(step);
    else this.objected.add(step);
  }

  private end(state: State): void {
    for (const stage of this.stages.values()) {
      if (stage.active.size) mark(stage, state);
      for (const lane of stage.lanes.values()) if (lane.active.size) lane.chip.className = "badge warn";
    }
  }

  private stageOf(key: string): Stage | undefined {
    return this.stages.get(idsOf(key).at(-1) ?? "");
  }

  /** The item of each loop that the step is in. */
  private *lanesHolding(key: string): Generator<Lane> {
    for (const found of key.matchAll(/\[(\d+)\]/g)) {
      const item = key.slice(0, found.index + found[0].length);
      const loop = this.stageOf(item);
      const list = loop && lanesOf(loop);
      if (!loop || !list || ![...loop.active].some((started) => isWithin(item, started))) continue;
      let lane = loop.lanes.get(item);
      if (!lane) {
        lane = { chip: badge(`Item ${Number(found[1]) + 1}`), active: new Set() };
        loop.lanes.set(item, lane);
        list.append(make("li", "", lane.chip));
      }
      yield lane;
    }
  }

  private countSkipped(): void {
    const count = document.querySelectorAll(SKIPPED).length;
    byId("skipped").hidden = !count;
    byId("skipped").querySelector("span")?.replaceChildren(`Show ${count} skipped`);
  }
}

function reveal(element: Element): void {
  for (let nest = element.closest("details"); nest; nest = nest.parentElement?.closest("details") ?? null) nest.open = true;
}

function lanesOf(stage: Stage): Element | null {
  return stage.element.querySelector(":scope > .nest > .lanes");
}

function mark(stage: Stage | undefined, state: State): void {
  if (!stage) return;
  let words: string = WORDS[state];
  if (state === "active" && stage.active.size > 1) words = `${stage.active.size} at once`;
  if (state === "done" && stage.times > 1) words = `Done ×${stage.times}`;
  stage.element.dataset.state = state;
  stage.element.querySelector(".state")?.replaceChildren(words);
}
