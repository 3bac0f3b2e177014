/** The keys at the top of a team file: those that name it, and those that say how the store presents it. */
import { make } from "../../run/dom";
import { type Field, fields, others } from "./fields";
import type { Sheet } from "./sheet";

const NAMING: Field[] = [
  { key: "title", label: "Title" },
  { key: "name", label: "Name", isRequired: true, help: "Lower-case letters, digits and hyphens." },
  { key: "summary", label: "Summary", control: "lines" },
];

export function details(sheet: Sheet): HTMLElement {
  const rest = others(sheet, [], [...NAMING, ...presenting(sheet)], ["format", "roles", "steps"]);
  return make("section", "card stack", make("h2", "", "Details"), fields(sheet, [], NAMING), ...rest);
}

export function presentation(sheet: Sheet): HTMLElement {
  return make("section", "card stack", make("h2", "", "In the store"), fields(sheet, [], presenting(sheet)));
}

function presenting({ vocabulary }: Sheet): Field[] {
  const categories = Object.fromEntries(vocabulary.categories.map((each) => [each, each.charAt(0).toUpperCase() + each.slice(1)]));
  const licences = Object.fromEntries(vocabulary.licences.map((each) => [each, each]));
  const prompts = { open: "Open: anyone can read them", closed: "Closed: hidden from buyers" };
  return [
    { key: "category", label: "Category", choices: categories, default: "other" },
    { key: "tags", label: "Tags", control: "list", help: "With commas between them." },
    { key: "licence", label: "Licence", choices: { "": "None: nobody may fork it", ...licences } },
    { key: "prompts", label: "Prompts", choices: prompts, default: "open" },
    { key: "example.goal", label: "Example request", control: "lines", help: "The listing offers it, and dry runs start with it." },
    { key: "readme", label: "README", control: "lines", help: "Markdown, shown on the listing." },
  ];
}
