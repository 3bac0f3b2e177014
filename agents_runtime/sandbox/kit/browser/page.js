// Finds things in the page as a person names them. page.py calls the last six functions; each answers with an
// object, which has an `objection` if the page is not as it should be.

const FIELDS = "input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])";
const CONTROLS = `${FIELDS}, button, a[href], summary, [onclick], [role=button], [role=link], [role=tab]`;
const PUSHED = ["button", "submit", "reset", "image"];
const TICKED = ["checkbox", "radio"];
const PICKED = ["date", "time", "datetime-local", "month", "week", "color", "range"];

const tidy = (text) => String(text ?? "").replace(/\s+/g, " ").trim();
const plain = (text) => tidy(text).toLowerCase();
const visible = (element) => element.checkVisibility({ visibilityProperty: true });
const all = (selector) => [...document.querySelectorAll(selector)].filter(visible);
const takesText = (element) => element.matches(FIELDS) && ![...PUSHED, ...TICKED].includes(element.type);
const ownText = (element) => element.innerText ?? element.textContent;
const innermost = (elements) => elements.filter((outer, at) => !outer.contains(elements[at + 1] ?? null));

// An edge of `part` may not cut a run of the `unbroken` characters: "4" is not in "48".
const includes = (whole, part, unbroken) => {
  const [text, wanted] = [plain(whole), plain(part)];
  const cuts = (at) => unbroken.test(text[at - 1] ?? "") && unbroken.test(text[at] ?? "");
  for (let at = text.indexOf(wanted); wanted && at >= 0; at = text.indexOf(wanted, at + 1)) {
    if (!cuts(at) && !cuts(at + wanted.length)) return true;
  }
  return !wanted;
};

const names = (control) =>
  [
    ...[...(control.labels ?? [])].map((label) => ownText(label).replace(ownText(control), "")),
    control.matches(FIELDS) ? PUSHED.includes(control.type) && (control.value || control.type) : ownText(control),
    ...["aria-label", "placeholder", "title", "alt", "name", "id"].map((name) => control.getAttribute(name)),
  ].map((name) => tidy(name || "")).filter(Boolean);

const selected = (selector) => {
  try {
    return all(selector);
  } catch {
    return [];
  }
};

// The matches of the surest kind that has any.
const find = (target, fits = () => true) => {
  const same = (text) => plain(text).replace(/\s*[:*]+$/, "") === plain(target) || plain(text) === plain(target);
  const near = (text) => includes(text, target, /[a-z0-9]/);
  const kinds = [
    () => all(CONTROLS).filter((control) => same(names(control)[0])),
    () => all(CONTROLS).filter((control) => names(control).some(same)),
    () => innermost(all("body *").filter((element) => same(ownText(element)))),
    () => selected(target),
    () => selected(`#${CSS.escape(target)}`),
    () => all(CONTROLS).filter((control) => names(control).some(near)),
    () => innermost(all("body, body *").filter((element) => near(ownText(element)))),
  ];
  for (const kind of kinds) {
    const found = kind().filter(fits);
    if (found.length) return found;
  }
  return [];
};

const valueOf = (field) => (field.matches("select") ? field.selectedOptions[0]?.text : field.value) ?? "";
const shown = (element) => {
  if (element.matches("input, textarea, select")) return valueOf(element);
  return [ownText(element), ...[...element.querySelectorAll(FIELDS)].filter(visible).filter(takesText).map(valueOf)].join("\n");
};
const missing = (target) => ({ objection: `Nothing visible on the page matches "${target}".` });

const aim = (target) => {
  const found = find(target);
  const element = found.find((each) => !each.matches(":disabled"));
  if (!element) return found.length ? { objection: "It is disabled." } : missing(target);
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const box = element.getClientRects()[0];
  if (!box?.width || !box.height) return { objection: "It has no size, so it cannot be clicked." };
  const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
  const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  const top = document.elementFromPoint(x, y);
  if (!top) return { objection: "It is off the screen." };
  if (element.contains(top) || top.contains(element) || top.closest("label")?.control === element) return { x, y };
  return { objection: `It is covered by <${top.localName}${top.id && ` id="${top.id}"`}>.` };
};

const focus = (target) => {
  const [element] = find(target);
  element?.focus();
  return element ? {} : missing(target);
};

const fill = (target, text) => {
  const [field] = find(target, takesText);
  if (!field) return { objection: `No visible field matches "${target}".` };
  if (field.matches(":disabled") || field.readOnly) return { objection: "The field is disabled or read-only." };
  field.focus();
  if (field.matches("select")) {
    const options = [...field.options];
    const option = options.find((each) => [each.text, each.value].map(plain).includes(plain(text)));
    if (!option) return { objection: `Its choices are: ${options.slice(0, 20).map((each) => each.text).join(", ")}.` };
    option.selected = true;
  } else if (PICKED.includes(field.type)) {
    field.value = text;
    if (plain(field.value) !== plain(text)) return { objection: `A ${field.type} field does not take that value.` };
  } else {
    if (field.select) field.select();
    else getSelection().selectAllChildren(field);
    return { byKeys: true };
  }
  for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, { bubbles: true }));
  return { byKeys: false };
};

const expect = (target, text, dialogs) => {
  const places = target ? find(target) : [document.body ?? document.documentElement];
  if (!places.length) return missing(target);
  const texts = [...places.map(shown), ...(target ? [] : dialogs)];
  if (texts.some((each) => includes(each, text, /[0-9]/))) return {};
  return { objection: target ? `It shows "${tidy(texts[0]).slice(0, 100)}".` : "The page does not show that text." };
};

const read = (target) => {
  const places = target ? find(target) : [document.body ?? document.documentElement];
  if (!places.length) return missing(target);
  const lines = places.flatMap((place) => shown(place).split("\n")).map(tidy).filter(Boolean);
  return { text: lines.join("\n").slice(0, 100_001) };
};

const describe = (withAddresses) => {
  const address = (link) => (link.origin === location.origin ? link.href.slice(link.origin.length) : link.href);
  const line = (control) => {
    const [name] = names(control);
    let kind = control.matches("a") ? "link" : "button";
    if (control.matches("select")) kind = "choice";
    else if (takesText(control)) kind = "field";
    else if (TICKED.includes(control.type)) kind = control.type;
    const value = takesText(control) && tidy(valueOf(control)).slice(0, 40);
    const states = [value && `= "${value}"`, control.checked && "(checked)", control.disabled && "(disabled)"];
    if (withAddresses && /^https?:$/.test(control.protocol)) states.push(address(control).slice(0, 300));
    return [kind, name && `"${name.slice(0, 40)}"`, ...states].filter(Boolean).join(" ");
  };
  const lines = ownText(document.body ?? document.documentElement).split("\n").map(tidy).filter(Boolean);
  return {
    title: tidy(document.title),
    text: lines.join(" | ").slice(0, 10_000),
    controls: [...new Set([...all(CONTROLS).map(line), ...all("canvas").map(() => "canvas")])],
  };
};
