/** The run's story, one card for each reply, review and check. */

import { make, usd } from "./dom";
import type { EventOf, RunEvent } from "./events";

const NEAR_END_PX = 80;
const UNANSWERED: Record<string, string> = {
  starved: "Cut short by the cap",
  stopped: "Stopped",
  failed: "Provider failed",
  lost: "Interrupted",
};

interface OpenCall {
  card: HTMLElement;
  text: HTMLElement;
  note: HTMLElement;
}

export class Activity {
  private readonly open = new Map<string, OpenCall>();
  private latestReply: HTMLElement | undefined;
  private isScrollPlanned = false;

  constructor(private readonly list: HTMLElement) {}

  apply(event: RunEvent): void {
    this.keepEndInView();
    switch (event.type) {
      case "call.reserved":
        return this.startCall(event);
      case "call.text":
        return this.open.get(event.call)?.text.append(event.text);
      case "call.settled":
        return this.settleCall(event);
      case "call.reused":
        this.latestReply = this.add("reply", event.role, event.title, badge("Reused, free"), readable(event.text));
        return;
      case "review":
        return this.addReview(event);
      case "check":
        return this.addCheck(event);
      case "notice":
        return this.list.append(make("li", "aside", event.text));
    }
  }

  private startCall(event: EventOf<"call.reserved">): void {
    const text = block("");
    const note = make("span", "", badge("Writing", "live"));
    this.open.set(event.call, { card: this.add("reply", event.role, event.title, note, text), text, note });
  }

  private settleCall(event: EventOf<"call.settled">): void {
    const call = this.open.get(event.call);
    if (!call) return;
    this.open.delete(event.call);
    const problem = UNANSWERED[event.outcome];
    call.note.replaceChildren(problem ? badge(problem, "warn") : "", " ", make("span", "money", usd(event.charged_micros)));
    call.text.replaceWith(readable(call.text.textContent ?? ""));
    if (event.detail) call.card.append(make("p", "muted", event.detail));
    this.latestReply = this.open.size ? undefined : call.card;
  }

  private addReview(event: EventOf<"review">): void {
    // The verdict takes the place of the reply that it was read from.
    const reply = this.latestReply?.dataset.who === event.reviewer ? this.latestReply : undefined;
    const note = make("span", "", event.verdict === "approved" ? badge("Approved", "good") : badge("Returned", "warn"));
    note.append(" ", reply?.querySelector(".money") ?? "");
    reply?.remove();
    const reasons = make("ul", "", ...event.reasons.map((reason) => make("li", "", reason)));
    this.add("review", event.reviewer, `Review: ${titled(event)}`, note, reasons);
  }

  private addCheck(event: EventOf<"check">): void {
    const command = make("details", "", make("summary", "", "Command"), block(event.command));
    const verdict = event.passed ? badge("Passed", "good") : badge("Failed", "bad");
    this.add("check", "Sandbox", titled(event), verdict, block(event.output, "terminal"), command);
  }

  private add(kind: string, who: string, what: string, note: Node, ...body: Node[]): HTMLElement {
    const heading = make("div", "entry-head", make("strong", "", who), make("span", "muted", what), note);
    const card = make("li", `entry ${kind}`, heading, ...body);
    card.dataset.who = who;
    this.list.append(card);
    return card;
  }

  /** Follows new text, unless the reader has scrolled up. Measured once a frame, since a replay comes in a burst. */
  private keepEndInView(): void {
    if (this.isScrollPlanned) return;
    const { list } = this;
    const wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PX;
    this.isScrollPlanned = true;
    requestAnimationFrame(() => {
      this.isScrollPlanned = false;
      if (wasAtEnd) list.scrollTop = list.scrollHeight;
    });
  }
}

function titled(event: { title: string; round: number }): string {
  return event.round > 1 ? `${event.title}, round ${event.round}` : event.title;
}

function badge(text: string, tone = ""): HTMLElement {
  return make("span", `badge ${tone}`, text);
}

function block(text: string, className = ""): HTMLElement {
  return make("pre", className, text);
}

/** A JSON object as a list of its fields, and any other reply as it was written. */
function readable(text: string): HTMLElement {
  try {
    const value: unknown = JSON.parse(text);
    if (value && typeof value === "object") return make("div", "fields", described(value));
  } catch {
    // Not JSON.
  }
  return block(text);
}

function described(value: unknown): Node | string {
  if (Array.isArray(value)) return make("ul", "", ...value.map((item) => make("li", "", described(item))));
  if (!value || typeof value !== "object") return String(value);
  const fields = Object.entries(value).flatMap(([name, item]) => [make("dt", "", name), make("dd", "", described(item))]);
  return make("dl", "", ...fields);
}
