/** Saves the text as it is typed: one request at a time, each naming the revision that it began from. */
import { Clash, type Findings, type Opening, post, Refused, type Stored, Unanswered } from "./server";

const PAUSE_MS = 400;
const LONGEST_UNSAVED_MS = 3_000;
const FIRST_RETRY_MS = 1_000;
const LONGEST_RETRY_MS = 15_000;

export type State = "saved" | "saving" | "retrying" | "refused" | "clash";

export interface Watcher {
  text(): string;
  onState(state: State, reason: string): void;
  onFindings(findings: Findings): void;
  onClash(stored: Stored): void;
}

export class Saver {
  private stored: Stored;
  private unanswered: string | null = null;
  private hasClash = false;
  private isFailing = false;
  private queue = Promise.resolve(true);
  private timer = 0;
  private dueAt = Infinity;
  private retryMs = FIRST_RETRY_MS;

  constructor(private readonly opening: Opening, private readonly watcher: Watcher) {
    this.stored = { text: watcher.text(), revision: opening.revision };
  }

  get revision(): number {
    return this.stored.revision;
  }

  get isSaved(): boolean {
    return !this.hasClash && this.unanswered === null && this.stored.text === this.watcher.text();
  }

  typed(): void {
    if (!this.isFailing) this.watcher.onState("saving", "");
    this.dueAt = Math.min(this.dueAt, performance.now() + LONGEST_UNSAVED_MS);
    this.flushIn(Math.min(PAUSE_MS, this.dueAt - performance.now()));
  }

  /** Whether the store now holds the text on screen. It asks even if nothing was typed, as another tab may have. */
  flush(): Promise<boolean> {
    clearTimeout(this.timer);
    this.dueAt = Infinity;
    return (this.queue = this.queue.then(() => this.save()));
  }

  /** Ends a clash: the text on screen is to follow this revision. */
  resumeFrom(stored: Stored): Promise<boolean> {
    [this.stored, this.hasClash] = [stored, false];
    return this.flush();
  }

  private flushIn(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.flush(), delayMs);
  }

  private async save(): Promise<boolean> {
    if (this.hasClash) return false;
    try {
      // A save whose answer was lost may have arrived. Newer text would then clash with this tab's own.
      if (this.unanswered !== null && this.unanswered !== this.watcher.text()) await this.send(this.unanswered);
      do await this.send(this.watcher.text());
      while (!this.isSaved && this.dueAt === Infinity);
    } catch (error) {
      this.fail(error as Error);
      return false;
    }
    [this.isFailing, this.retryMs] = [false, FIRST_RETRY_MS];
    this.watcher.onState(this.isSaved ? "saved" : "saving", "");
    return this.isSaved;
  }

  private async send(text: string): Promise<void> {
    const { max_bytes, urls } = this.opening;
    if (new Blob([text]).size > max_bytes) throw new Refused(`A draft holds at most ${max_bytes / 1024} KiB. Make it smaller.`);
    this.unanswered = text;
    const answer = await post<{ revision: number; findings: Findings }>(urls.save, { text, revision: `${this.revision}` });
    [this.stored, this.unanswered] = [{ text, revision: answer.revision }, null];
    if (text === this.watcher.text() || !answer.findings.problems.length) this.watcher.onFindings(answer.findings);
  }

  private fail(error: Error): void {
    this.isFailing = true;
    if (error instanceof Unanswered) {
      this.watcher.onState("retrying", `${error.message} Your text is kept in this tab, and saving is tried again.`);
      this.flushIn(this.retryMs);
      this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
      return;
    }
    const wasOlder = this.unanswered !== null && this.unanswered !== this.watcher.text();
    this.unanswered = null;
    if (error instanceof Clash) {
      this.hasClash = true;
      this.watcher.onState("clash", "");
      this.watcher.onClash(error.stored);
    } else {
      this.watcher.onState("refused", error.message);
      if (wasOlder) this.flushIn(PAUSE_MS);
    }
  }
}
