/** Draws a document's Mermaid blocks. Each becomes an image, so nothing in one can run, link or style the page. */

import { make } from "./run/dom";

const MAX_DIAGRAMS = 20;
const MAX_SOURCE_CHARS = 20_000;
const SMALLEST_SCALE = 0.55; // a wider diagram scrolls, or its labels could not be read

type Mermaid = (typeof import("mermaid"))["default"];

const dark = matchMedia("(prefers-color-scheme: dark)");
const diagrams = [...document.querySelectorAll<HTMLElement>("pre.diagram-source")].slice(0, MAX_DIAGRAMS).map((source) => {
  const figure = make("figure", "");
  source.replaceWith(figure);
  figure.append(source);
  return { figure, source };
});

async function drawAll(): Promise<void> {
  const loading = import("mermaid").then(({ default: mermaid }) => {
    mermaid.initialize({
      securityLevel: "strict",
      startOnLoad: false,
      suppressErrorRendering: true,
      maxTextSize: MAX_SOURCE_CHARS,
      theme: dark.matches ? "dark" : "default",
      themeVariables: { xyChart: { plotColorPalette: dark.matches ? "#a5adff" : "#4338ca" } }, // its own is too pale to see
    });
    return mermaid;
  });
  for (const [index, { figure, source }] of diagrams.entries()) {
    try {
      const image = await drawn(await loading, `diagram-${index}`, source.textContent ?? "");
      const frame = make("div", "scrolls", image);
      frame.tabIndex = 0;
      figure.replaceChildren(frame, make("details", "", make("summary", "", "Diagram source"), source));
    } catch {
      figure.replaceChildren(make("figcaption", "muted small", "This diagram could not be drawn. Its source:"), source);
    }
  }
}

async function drawn(mermaid: Mermaid, id: string, text: string): Promise<HTMLImageElement> {
  if (text.length > MAX_SOURCE_CHARS) throw new Error("The diagram is too long");
  const { svg } = await mermaid.render(id, text);
  const image = make("img", "");
  image.alt = "A diagram. Its source follows.";
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const width = Math.ceil(Number(/viewBox="\S+ \S+ (\S+)/.exec(svg)?.[1]));
  if (width) {
    image.width = width;
    image.style.minWidth = `${width * SMALLEST_SCALE}px`;
  }
  await image.decode();
  return image;
}

if (diagrams.length) {
  let drawing = drawAll();
  dark.addEventListener("change", () => {
    drawing = drawing.then(drawAll);
  });
}
