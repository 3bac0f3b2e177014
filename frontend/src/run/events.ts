/** The events of agents_runtime/core/events.py, as far as the page uses them. A replay has no money and no details. */

export interface FileRef {
  digest: string;
  size: number;
}

export type RunEvent = { seq: number; withheld?: true } & (
  | { type: "run.started"; files?: Record<string, FileRef> }
  | { type: "step.started"; step: string; id: string; title: string }
  | { type: "step.finished"; step: string; skipped: boolean; changed: Record<string, FileRef | null> }
  | { type: "call.reserved"; call: string; step: string; title: string; role: string; reserved_micros?: number; is_tool?: boolean }
  | { type: "call.text"; call: string; text: string }
  | { type: "call.settled"; call: string; outcome: string; charged_micros?: number; detail?: string }
  | { type: "call.reused"; step: string; title: string; role: string; text: string }
  | { type: "file.written"; step: string; path: string; file: FileRef }
  | { type: "files.planned"; step: string; paths: string[] }
  | { type: "review"; step: string; title: string; round: number; reviewer: string; verdict: string; reasons: string[] }
  | {
      type: "check";
      step: string;
      title: string;
      round: number;
      command: string;
      passed: boolean;
      output: string;
      screenshot?: FileRef | null;
    }
  | { type: "question.asked"; step: string; role: string; text: string; seat?: string; wage_micros?: number }
  | { type: "question.answered"; step: string; text: string | null; comment?: string | null }
  | { type: "wage.paid"; step: string; role: string; charged_micros: number }
  | { type: "hire.started"; step: string; hire?: string; title: string; reserved_micros?: number }
  | { type: "hire.ended"; step: string; stop_reason: string | null; charged_micros?: number }
  | { type: "hire.reused"; step: string; hire?: string; title: string }
  | { type: "message"; step: string; role: string; text: string; to: string[] | null }
  | { type: "tool.called"; call: string; step: string; role: string; tool: string; arguments?: Record<string, unknown> }
  | { type: "tool.returned"; call: string; step: string; tool: string; ok: boolean; output?: string }
  | { type: "milestone"; step: string; name: string; text: string }
  | { type: "notice"; step: string; text: string }
  | { type: "run.ended"; status: string; files: Record<string, FileRef> }
);

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

/** A live part of the page: a fold over the events. */
export interface Panel {
  apply(event: RunEvent): void;
}
