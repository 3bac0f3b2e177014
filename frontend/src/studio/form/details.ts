import { make } from "../../run/dom";
import { type Field, fields } from "./fields";
import type { Sheet } from "./sheet";

export function details(sheet: Sheet): HTMLElement {
  const { categories, licences } = sheet.vocabulary;
  const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
  const wanted: Field[] = [
    { key: "title", label: "Title" },
    { key: "name", label: "Name", isRequired: true, help: "Lower-case letters, digits and hyphens." },
    { key: "summary", label: "Summary", control: "lines" },
    { key: "category", label: "Category", choices: Object.fromEntries(categories.map((each) => [each, capitalised(each)])) },
    { key: "tags", label: "Tags", control: "list", help: "With commas between them." },
    { key: "licence", label: "Licence", choices: { "": "None: nobody may fork it", ...Object.fromEntries(licences.map((each) => [each, each])) } },
    { key: "prompts", label: "Prompts", choices: promptChoices(sheet) },
    { key: "example.goal", label: "Example request", control: "lines", help: "The listing offers it, and dry runs start with it." },
    { key: "readme", label: "README", control: "lines", help: "Markdown, shown on the listing." },
  ];
  return make("section", "card stack", make("h2", "", "Details"), fields(sheet, [], wanted, ["format", "roles", "steps"]));
}

function promptChoices({ document }: Sheet): Record<string, string> {
  return { [document.get("prompts") === "open" ? "open" : ""]: "Open: anyone can read them", closed: "Closed: hidden from buyers" };
}
