/** The list that activity goes into. It stays short: an entry folds to one line once later ones have come,
 * and only the latest are in the page until the reader asks for more. */

import { byId, make } from "./dom";
import { idsOf } from "./keys";

const NEAR_END_PX = 80;
const SHOWN_AT_ONCE = 300;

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
  private readonly earlier = byId("earlier");
  private readonly items = new Set<HTMLElement>(); // in order, whether or not they are in the page
  private room = SHOWN_AT_ONCE;
  private isAtEnd = true;
  private isExpanded = false;
  private only: string | undefined;
  private isScrollPlanned = false;

  constructor() {
    const expand = byId("expand");
    expand.onclick = () => {
      this.isExpanded = !this.isExpanded;
      expand.textContent = this.isExpanded ? "Collapse all" : "Expand all";
      for (const item of this.items) item.querySelector(".fold")?.toggleAttribute("open", this.isExpanded);
    };
    this.earlier.onclick = () => {
      const first = this.list.firstElementChild;
      this.fill(this.list.childElementCount + SHOWN_AT_ONCE);
      first?.scrollIntoView({ block: "nearest" });
      this.list.focus({ preventScroll: true });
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
    this.items.add(item);
    if (this.isShown(step) && !this.list.ariaBusy) this.list.append(item);
    while (this.isAtEnd && this.list.childElementCount > this.room) {
      this.list.firstElementChild?.remove();
      this.earlier.hidden = false;
    }
  }

  /** While a long past is arriving, the page is spared laying out entries that would soon leave it. */
  holdBack(isHeld: boolean): void {
    if (isHeld === Boolean(this.list.ariaBusy)) return;
    this.list.ariaBusy = isHeld ? "true" : null;
    if (!isHeld) this.fill(this.room);
  }

  remove(card: Card): void {
    this.items.delete(card.item);
    card.item.remove();
  }

  /** Folds the card when the next one comes, unless the reader has touched it. */
  retire(card: Card): void {
    this.toFold.add(card.fold);
  }

  /** Keeps to the step with this id and those inside it; or, without one, shows all. */
  showOnly(id: string | undefined): void {
    this.only = id;
    this.fill(SHOWN_AT_ONCE);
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
    this.isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PX;
    this.isScrollPlanned = true;
    requestAnimationFrame(() => {
      this.isScrollPlanned = false;
      if (this.isAtEnd) list.scrollTop = list.scrollHeight;
    });
  }

  private fill(room: number): void {
    const shown = [...this.items].filter((item) => this.isShown(item.dataset.step ?? ""));
    this.room = room;
    this.list.replaceChildren(...shown.slice(-room));
    this.earlier.hidden = shown.length <= room;
  }

  private isShown(step: string): boolean {
    return this.only === undefined || idsOf(step).includes(this.only);
  }
}
