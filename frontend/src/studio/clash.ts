/** Two tabs changed one draft. The person sees both and picks one, and the other becomes a draft of its own. */
import { byId, link, make } from "../run/dom";
import { post, type Stored } from "./server";

/** Resolves with the chosen text, once the other is safe. */
export function choose(mine: string, stored: Stored, setAsideUrl: string): Promise<string> {
  const showClash = (isShown: boolean): void => {
    byId("clash").hidden = !isShown;
    byId("workbench").hidden = byId("actions").hidden = isShown;
  };
  showClash(true);
  byId("clash-error").hidden = true;
  showText(byId("clash-mine"), mine, stored.text);
  showText(byId("clash-stored"), stored.text, mine);
  byId("clash-title").focus();

  return new Promise((resolve) => {
    const buttons = [byId("keep-mine"), byId("keep-stored")] as [HTMLButtonElement, HTMLButtonElement];
    const keep = async (chosen: string, other: string): Promise<void> => {
      for (const button of buttons) button.disabled = true;
      try {
        const { url } = await post<{ url: string }>(setAsideUrl, { text: other });
        byId("set-aside").replaceChildren("The other text is kept as ", link(url, "a draft of its own"), ".");
        byId("set-aside").hidden = false;
        showClash(false);
        resolve(chosen);
      } catch (error) {
        byId("clash-error").textContent = `${(error as Error).message} Then choose again.`;
        byId("clash-error").hidden = false;
      }
      for (const button of buttons) button.disabled = false;
    };
    buttons[0].onclick = () => keep(mine, stored.text);
    buttons[1].onclick = () => keep(stored.text, mine);
  });
}

function showText(box: HTMLElement, text: string, other: string): void {
  const unmatched = new Map<string, number>();
  for (const line of other.split(/\r?\n/)) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
  box.replaceChildren();
  for (const line of text.split(/\r?\n/)) {
    const left = unmatched.get(line) ?? 0;
    unmatched.set(line, left - 1);
    box.append(left > 0 ? line : make("mark", "", line), "\n");
  }
  box.scrollTop = (box.querySelector("mark")?.offsetTop ?? 0) - box.clientHeight / 3;
}
