/** Children are nodes or plain text, never markup, so nothing that a model wrote can become HTML. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

export function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}`);
  return element;
}

/** The same wording as format_usd on the server. */
export function usd(micros: number): string {
  const decimals = String(micros % 1e6).padStart(6, "0").replace(/0{1,4}$/, "");
  return `$${Math.floor(micros / 1e6).toLocaleString("en-US")}.${decimals}`;
}

export function link(href: string, text: string, className = ""): HTMLAnchorElement {
  const anchor = make("a", className, text);
  anchor.href = href;
  return anchor;
}

export function badge(text: string, tone = ""): HTMLElement {
  return make("span", `badge ${tone}`, text);
}
