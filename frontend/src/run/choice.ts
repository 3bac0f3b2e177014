/** Choosing a step in the diagram keeps the feed to that step, and offers to fork from it. */

import type { Addresses } from "./addresses";
import { byId, link, make } from "./dom";
import type { EventOf, Panel, RunEvent } from "./events";
import type { Feed } from "./feed";
import { isWithin } from "./keys";

export class Choice implements Panel {
  private readonly started: EventOf<"step.started">[] = [];
  private readonly asked = new Set<string>();
  private hasEnded = false;
  private chosen: HTMLElement | undefined;

  constructor(
    private readonly feed: Feed,
    private readonly addresses: Addresses,
  ) {
    for (const button of document.querySelectorAll<HTMLElement>("button.stage-name")) {
      button.onclick = () => this.choose(button === this.chosen ? undefined : button);
    }
  }

  apply(event: RunEvent): void {
    if (event.type === "step.started") this.started.push(event);
    if (event.type === "call.reserved" || event.type === "call.reused") this.asked.add(event.step);
    if (event.type === "run.ended") {
      this.hasEnded = true;
      if (this.chosen) this.choose(this.chosen);
    }
  }

  private choose(button: HTMLElement | undefined): void {
    this.chosen?.setAttribute("aria-pressed", "false");
    this.chosen = button;
    const id = button?.closest<HTMLElement>("[data-stage]")?.dataset.stage;
    const bar = byId("chosen");
    this.feed.showOnly(id);
    bar.hidden = !button;
    if (!button) return;
    button.setAttribute("aria-pressed", "true");
    const all = make("button", "quiet small", "Show all steps");
    all.onclick = () => {
      this.choose(undefined);
      byId("activity").focus();
    };
    bar.replaceChildren(make("strong", "", `Only: ${button.textContent}`), all, ...this.forks(id));
    bar.scrollIntoView({ block: "nearest" });
  }

  /** One for each time that the step was taken and asked a model, as in `forkable_steps`. */
  private forks(id: string | undefined): HTMLElement[] {
    if (!this.hasEnded) return [];
    const asked = [...this.asked];
    const taken = this.started.filter((each) => each.id === id && asked.some((step) => isWithin(step, each.step)));
    return taken.flatMap(({ step, title }, index) => {
      const address = this.addresses.fork(step);
      return address ? link(address, taken.length > 1 ? `Fork from here: ${index + 1}. ${title}` : "Fork from here") : [];
    });
  }
}
