import { make } from "./dom";

/** A JSON object as a list of its fields, and any other reply as it was written. */
export function readable(text: string): HTMLElement {
  try {
    const value: unknown = JSON.parse(text);
    if (value && typeof value === "object") return make("div", "fields", described(value));
  } catch {
    // Not JSON.
  }
  return make("pre", "", text);
}

function described(value: unknown): Node | string {
  if (Array.isArray(value)) return make("ul", "", ...value.map((item) => make("li", "", described(item))));
  if (!value || typeof value !== "object") return String(value);
  const fields = Object.entries(value).flatMap(([name, item]) => [make("dt", "", name), make("dd", "", described(item))]);
  return make("dl", "", ...fields);
}
