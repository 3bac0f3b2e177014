import "htmx.org";

const DOUBLE_CLICK_MS = 2000;
const sentAt = new WeakMap<EventTarget, number>();

// The server copes with a form sent twice, but the person would see the answer to the second.
document.addEventListener("submit", (event) => {
  if (!event.target) return;
  if (event.timeStamp - (sentAt.get(event.target) ?? -Infinity) < DOUBLE_CLICK_MS) event.preventDefault();
  else sentAt.set(event.target, event.timeStamp);
});

// Only the browser knows where its person is.
for (const field of document.querySelectorAll<HTMLInputElement>("input[data-own-zone]")) {
  field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// Asking after a preview's server keeps it running, which a tab in the background should not do.
document.addEventListener("htmx:before:request", (event) => {
  if (document.hidden && (event.target as Element).matches("[data-only-in-view]")) event.preventDefault();
});
