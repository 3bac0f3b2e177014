/** The list that activity goes into. It stays short: an entry folds to one line once later ones have come. */

import { byId, make } from "./dom";
import { idsOf } from "./keys";

const NEAR_END_PX = 80;

export interface Card {
  item: HTMLElement;
  fold: HTMLDetailsElement;
  note: HTMLElement;
  body: HTMLElement;
  links: HTMLElement;
}

export class Feed {
  private readonly list = byId("activity");
  private readonly toFold = new Set<HTMLDetailsElement>();
  private isExpanded = false;
  private only: string | undefined;
  private isScrollPlanned = false;

  constructor() {
    const expand = byId("expand");
    expand.onclick = () => {
      this.isExpanded = !this.isExpanded;
      expand.textContent = this.isExpanded ? "Collapse all" : "Expand all";
      for (const fold of this.list.querySelectorAll<HTMLDetailsElement>(".fold")) fold.open = this.isExpanded;
    };
  }

  add(step: string, kind: string, who: string, what: string): Card {
    const [note, body, links] = [make("span", ""), make("div", "stack tight"), make("p", "links row")];
    const fold = make("details", "fold", make("summary", "", make("strong", "", who), make("span", "muted", what), note), body);
    const item = make("li", `entry ${kind}`, fold, links);
    fold.open = true;
    fold.addEventListener("click", () => (fold.dataset.touched = ""));
    for (const earlier of this.toFold) if (!this.isExpanded && !("touched" in earlier.dataset)) earlier.open = false;
    this.toFold.clear();
    this.append(step, item);
    return { item, fold, note, body, links };
  }

  append(step: string, item: HTMLElement): void {
    item.dataset.step = step;
    item.hidden = !this.isShown(step);
    this.list.append(item);
  }

  /** Folds the card when the next one comes, unless the reader has touched it. */
  retire(card: Card): void {
    this.toFold.add(card.fold);
  }

  /** Keeps to the step with this id and those inside it; or, without one, shows all. */
  showOnly(id: string | undefined): void {
    this.only = id;
    for (const item of this.list.querySelectorAll<HTMLElement>(":scope > li")) item.hidden = !this.isShown(item.dataset.step ?? "");
  }

  crowd(isCrowded: boolean): void {
    this.list.classList.toggle("crowded", isCrowded);
  }

  end(): void {
    this.list.dataset.ended = "";
  }

  /** Follows new text, unless the reader has scrolled up. Measured once a frame, since a replay comes in a burst. */
  keepEndInView(): void {
    if (this.isScrollPlanned) return;
    const { list } = this;
    const wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PX;
    this.isScrollPlanned = true;
    requestAnimationFrame(() => {
      this.isScrollPlanned = false;
      if (wasAtEnd) list.scrollTop = list.scrollHeight;
    });
  }

  private isShown(step: string): boolean {
    return this.only === undefined || idsOf(step).includes(this.only);
  }
}
