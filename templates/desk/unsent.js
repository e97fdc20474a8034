// Forms that were sent, and that the desk has not said it has. Every later page lists them.
import { $, BASE, element, kept } from "./server.js";

const PREFIX = "unsent ";

export function noteUnsent(key) {
  kept.write(PREFIX + key, { place: location.pathname.slice(BASE.length), title: $("main h1")?.textContent ?? "A page" });
}

export function forgetUnsent(key) {
  kept.remove(PREFIX + key);
  [...$("#unsent ul").children].find((row) => row.dataset.key === key)?.remove();
  $("#unsent").hidden = !$("#unsent li");
}

function row(key) {
  const { place, title } = kept.read(PREFIX + key);
  const link = element("a", { href: BASE + place }, title);
  const dismiss = element("button", { onclick: () => forgetUnsent(key) }, "Dismiss");
  const made = element("li", {}, element("b", {}, "A change may not be saved. "), "Look, and save it again: ", link, " ", dismiss);
  made.dataset.key = key;
  return made;
}

export function listUnsent() {
  const keys = kept.keys(PREFIX).map((key) => key.slice(PREFIX.length));
  $("#unsent ul").replaceChildren(...keys.map(row));
  $("#unsent").hidden = !keys.length;
}
