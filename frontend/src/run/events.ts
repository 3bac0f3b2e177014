/** The events of agents_runtime/core/events.py, as far as the page uses them. */

export interface FileRef {
  digest: string;
  size: number;
}

export type RunEvent = { seq: number } & (
  | { type: "run.started" }
  | { type: "step.started"; step: string; title: string }
  | { type: "step.finished"; step: string; skipped: boolean; changed: Record<string, FileRef | null> }
  | { type: "call.reserved"; call: string; title: string; role: string; reserved_micros: number }
  | { type: "call.text"; call: string; text: string }
  | { type: "call.settled"; call: string; outcome: string; charged_micros: number; detail: string }
  | { type: "call.reused"; title: string; role: string; text: string }
  | { type: "file.written"; path: string; file: FileRef }
  | { type: "review"; title: string; round: number; reviewer: string; verdict: string; reasons: string[] }
  | { type: "check"; title: string; round: number; command: string; passed: boolean; output: string }
  | { type: "notice"; text: string }
  | { type: "run.ended"; files: Record<string, FileRef> }
);

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;
