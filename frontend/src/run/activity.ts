/** The run's story, one card for each reply, review, check, tool and question. */

import type { Addresses } from "./addresses";
import { badge, link, make, usd } from "./dom";
import type { EventOf, Panel, RunEvent } from "./events";
import type { Card, Feed } from "./feed";
import { isPlatforms, startOf } from "./keys";
import { readable } from "./replies";

const SHORT_MESSAGE_CHARS = 400;
const WITHHELD = "Withheld until the delivery is paid for.";
const UNANSWERED: Record<string, string> = {
  starved: "Cut short by the cap",
  stopped: "Stopped",
  failed: "Provider failed",
  lost: "Interrupted",
};
const UNFINISHED: Record<string, string> = { none: "Not hired", stopped: "Stopped", cap_reached: "Reached its cap" };

export class Activity implements Panel {
  private readonly open = new Map<string, { card: Card; text: HTMLElement }>();
  private readonly replies = new Map<string, Card>(); // the latest of each step
  private readonly uses = new Map<string, Card>(); // of tools, while they are under way
  private readonly hires = new Map<string, Card>();
  private readonly asked = new Map<string, string>(); // who was, by the key of the question
  private readonly titles = new Map<string, string>();
  private readonly forkable = new Set<string>();

  constructor(
    private readonly feed: Feed,
    private readonly addresses: Addresses,
  ) {}

  apply(event: RunEvent): void {
    this.feed.keepEndInView();
    switch (event.type) {
      case "step.started":
        return void this.titles.set(event.step, event.title);
      case "call.reserved":
        return event.is_tool ? undefined : this.startCall(event);
      case "call.text":
        return this.open.get(event.call)?.text.append(event.text);
      case "call.settled":
        return this.settleCall(event);
      case "call.reused":
        return this.feed.retire(filled(this.addReply(event), badge("Reused, free"), readable(event.text)));
      case "file.written":
        return this.addFile(event);
      case "files.planned":
        return event.paths.length ? this.addPlan(event) : undefined;
      case "review":
        return this.addReview(event);
      case "check":
        return this.addCheck(event);
      case "question.asked":
        this.asked.set(event.step, event.seat ? `The person playing ${event.seat}` : "The buyer");
        return void this.addSpeech(event.step, event.role, event.seat ? `asks the person playing ${event.seat}` : "asks the buyer", event.text);
      case "question.answered":
        return void this.addSpeech(event.step, this.asked.get(event.step) ?? "The buyer", "answers", answerOf(event));
      case "wage.paid":
        return this.feed.append(event.step, make("li", "milestone", `The person playing ${event.role} was paid ${usd(event.charged_micros)}.`));
      case "hire.started":
        return void this.hires.set(event.step, this.addHire(event, badge("At work", "live")));
      case "hire.reused":
        return this.feed.retire(this.addHire(event, badge("Reused, free")));
      case "hire.ended":
        return this.endHire(event);
      case "message":
        return this.addMessage(event);
      case "tool.called":
        return this.startUse(event);
      case "tool.returned":
        return this.finishUse(event);
      case "milestone":
        return event.withheld ? undefined : this.feed.append(event.step, make("li", "milestone", event.text));
      case "notice":
        return this.feed.append(event.step, make("li", "aside", event.text));
      case "run.ended":
        for (const card of this.uses.values()) card.note.replaceChildren(badge("Interrupted", "warn"));
        return this.feed.end();
    }
  }

  private addReply(event: EventOf<"call.reserved" | "call.reused">): Card {
    const card = this.feed.add(event.step, "reply", event.role, event.title);
    const step = startOf(event.step);
    const fork = this.addresses.fork(step);
    if (fork && this.titles.has(step) && !this.forkable.has(step)) card.links.append(link(fork, "Fork from here", "fork"));
    this.forkable.add(step);
    this.replies.set(event.step, card);
    return card;
  }

  private startCall(event: EventOf<"call.reserved">): void {
    const text = make("pre", "writing", event.withheld ? WITHHELD : "");
    const card = filled(this.addReply(event), badge("Writing", "live"), text);
    this.open.set(event.call, { card, text });
    this.feed.crowd(this.open.size > 1);
  }

  private settleCall(event: EventOf<"call.settled">): void {
    const call = this.open.get(event.call);
    if (!call) return;
    this.open.delete(event.call);
    const { card, text } = call;
    const problem = UNANSWERED[event.outcome];
    const cost = event.charged_micros === undefined ? "" : make("span", "money", usd(event.charged_micros));
    card.note.replaceChildren(problem ? badge(problem, "warn") : "", " ", cost);
    const reply = event.withheld ? make("p", "muted", WITHHELD) : readable(text.textContent ?? "");
    card.body.replaceChildren(reply, event.detail ? make("p", "muted", event.detail) : "");
    this.feed.crowd(this.open.size > 1);
    this.feed.retire(card);
  }

  private addFile(event: EventOf<"file.written">): void {
    const written = event.withheld
      ? make("span", "muted small", "Wrote a file")
      : link(this.addresses.file(event.path, event.seq), `Changes to ${event.path}`, "small");
    const reply = this.replies.get(event.step);
    if (reply) reply.links.insertBefore(written, reply.links.querySelector(".fork"));
    else this.feed.append(event.step, make("li", "", make("p", "saved row", this.titles.get(startOf(event.step)) ?? "", written)));
  }

  private addPlan(event: EventOf<"files.planned">): void {
    const card = this.feed.add(event.step, "plan", "Planned files", this.titles.get(event.step) ?? "");
    const paths = make("ul", "", ...event.paths.map((path) => make("li", "", make("code", "", path))));
    this.feed.retire(filled(card, badge(String(event.paths.length)), paths));
  }

  private addReview(event: EventOf<"review">): void {
    const isApproved = event.verdict === "approved";
    const card = this.feed.add(event.step, "review", event.reviewer, `Review: ${titled(event)}`);
    const reasons = make("ul", "", ...event.reasons.map((reason) => make("li", "", reason)));
    filled(card, isApproved ? badge("Approved", "good") : badge("Returned", "warn"), event.withheld ? make("p", "muted", WITHHELD) : reasons);
    // The verdict takes the place of the reply that it was read from.
    const reply = this.replies.get(event.step);
    card.note.append(" ", ...(reply?.note.childNodes ?? []));
    card.links.append(...(reply?.links.childNodes ?? []));
    if (reply) this.feed.remove(reply);
    this.replies.delete(event.step);
    if (isApproved) this.feed.retire(card);
  }

  private addCheck(event: EventOf<"check">): void {
    const card = this.feed.add(event.step, "check", isPlatforms(event.step) ? "AgentStore" : "Sandbox", titled(event));
    filled(card, event.passed ? badge("Passed", "good") : badge("Failed", "bad"), make("pre", "terminal", event.output));
    if (event.screenshot) {
      const picture = make("img", "screenshot");
      picture.loading = "lazy";
      picture.alt = `The page as this check left it: ${event.title}`;
      picture.src = this.addresses.screenshot(event.seq);
      card.body.append(picture);
    } else {
      this.feed.retire(card);
    }
    if (event.command) card.body.append(make("details", "", make("summary", "", "Command"), make("pre", "", event.command)));
  }

  /** A short one stays open, so that a game or a chat can be read straight through. */
  private addMessage(event: EventOf<"message">): void {
    const card = this.addSpeech(event.step, event.role, event.to ? `to ${event.to.join(", ") || "nobody"}` : "says", event.text);
    if (event.text.length > SHORT_MESSAGE_CHARS) this.feed.retire(card);
  }

  private startUse(event: EventOf<"tool.called">): void {
    const card = this.uses.get(event.call) ?? this.addUse(event, event.role);
    card.note.replaceChildren(badge("Running", "live"));
    card.body.replaceChildren(...Object.entries(event.arguments ?? {}).map(argument));
    this.uses.set(event.call, card);
  }

  /** A use that was refused has a result and no start. */
  private finishUse(event: EventOf<"tool.returned">): void {
    const card = this.uses.get(event.call) ?? this.addUse(event, "");
    this.uses.delete(event.call);
    card.note.replaceChildren(event.ok ? badge("Done", "good") : badge("Failed", "bad"));
    card.body.append(make("pre", "terminal", event.output ?? ""));
    this.feed.retire(card);
  }

  private addUse(event: { step: string; tool: string }, role: string): Card {
    const card = this.feed.add(event.step, "tool", role || "The team", `uses ${event.tool}`);
    this.replies.set(event.step, card); // so that its files are linked from it
    return card;
  }

  private addHire(event: EventOf<"hire.started" | "hire.reused">, note: Node): Card {
    const card = this.feed.add(event.step, "hire", event.title, `hired for: ${this.titles.get(event.step) ?? ""}`);
    card.note.append(note);
    if (event.hire) card.links.append(link(`/runs/${event.hire}`, "Open its run", "small"));
    return card;
  }

  private endHire(event: EventOf<"hire.ended">): void {
    const card = this.hires.get(event.step);
    if (!card) return;
    const note = event.stop_reason === "completed" ? badge("Done", "good") : badge(UNFINISHED[event.stop_reason ?? "none"] ?? "Failed", "warn");
    card.note.replaceChildren(note, " ", event.charged_micros === undefined ? "" : make("span", "money", usd(event.charged_micros)));
    this.feed.retire(card);
  }

  private addSpeech(step: string, who: string, what: string, text: string): Card {
    const card = this.feed.add(step, "speaks", who, what);
    card.body.append(make("p", "speech", text));
    return card;
  }
}

function filled(card: Card, note: Node, body: Node): Card {
  card.note.append(note);
  card.body.append(body);
  return card;
}

function answerOf(event: EventOf<"question.answered">): string {
  return [event.text ?? "No answer: the team is to decide.", event.comment].filter(Boolean).join("\n");
}

function argument([name, value]: [string, unknown]): HTMLElement {
  return make("div", "", make("span", "muted small", name), make("pre", "", typeof value === "string" ? value : JSON.stringify(value)));
}

function titled(event: { title: string; round: number }): string {
  return event.round > 1 ? `${event.title}, round ${event.round}` : event.title;
}
