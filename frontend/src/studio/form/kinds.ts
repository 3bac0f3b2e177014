/** The kinds of step that the form can add, and the keys of each that it shows. */
import type { Field } from "./fields";

export interface Kind {
  label: string;
  fields: Field[];
  nests?: string; // the key that holds its steps
  fresh(roles: string[], inner: object[]): object;
}

const NAMES = "{{ goal }} is the buyer's request, and {{ an_id }} is an earlier step's output.";
const writes: Field = { key: "writes", label: "Save as the file" };
const role: Field = { key: "role", label: "Role", control: "role", isRequired: true };
const main = (key: string, label: string, more: Partial<Field> = {}): Field => ({ key, label, isRequired: true, ...more });

export const FIRST_FIELDS: Field[] = [main("id", "Id"), { key: "title", label: "Step title" }];
export const GATE_FIELDS: Field[] = [
  { key: "review.by", label: "Reviewed by", control: "role", choices: { "": "Nobody" } },
  { key: "when", label: "Only when", help: "An expression. Leave it empty for always." },
  { key: "check.run", label: "Check", control: "code", help: "A command that must pass in the sandbox, or the work goes back." },
];

export const KINDS: Record<string, Kind> = {
  ask: {
    label: "Ask a role",
    fields: [role, writes, main("ask", "Prompt", { control: "lines", help: NAMES })],
    fresh: (roles) => ({ role: roles[0], ask: "{{ goal }}" }),
  },
  chat: {
    label: "Conversation",
    fields: [
      main("chat.members", "Members", { control: "roles" }),
      main("chat.topic", "Topic", { control: "lines", help: NAMES }),
      { key: "chat.max_turns", label: "Most turns" },
    ],
    fresh: (roles) => ({ chat: { members: roles.slice(0, 2), topic: "{{ goal }}", max_turns: "4" } }),
  },
  text: {
    label: "Fill in a text",
    fields: [main("text", "Text", { control: "lines", help: NAMES }), writes],
    fresh: () => ({ text: "{{ goal }}" }),
  },
  run: { label: "Run a command", fields: [main("run", "Command", { control: "code" })], fresh: () => ({ run: "ls" }) },
  value: { label: "Name a value", fields: [main("value", "Expression", { control: "code" })], fresh: () => ({ value: "goal" }) },
  steps: { label: "Steps in order", fields: [], nests: "steps", fresh: (_, steps) => ({ steps }) },
  parallel: { label: "Steps at the same time", fields: [], nests: "parallel", fresh: (_, parallel) => ({ parallel }) },
  for_each: {
    label: "For each item",
    fields: [
      main("for_each", "List", { help: "An expression, such as plan.items." }),
      { key: "as", label: "Name of an item", help: "item, if left empty." },
      { key: "at_once", label: "Items at once" },
    ],
    nests: "steps",
    fresh: (_, steps) => ({ for_each: "files | text_files", steps }),
  },
  repeat: {
    label: "Repeat",
    fields: [main("repeat", "Most passes"), { key: "until", label: "Until", help: "An expression." }],
    nests: "steps",
    fresh: (_, steps) => ({ repeat: "2", steps }),
  },
};

/** As the server tells: a kind's own key, unless that is only a key of another kind that is there too. */
export function kindOf(keys: string[], known: Record<string, string[]>): string | undefined {
  const found = Object.keys(known).filter((kind) => keys.includes(kind));
  const own = found.filter((kind) => !found.some((other) => other !== kind && known[other]!.includes(kind)));
  return own.length === 1 ? own[0] : undefined;
}
