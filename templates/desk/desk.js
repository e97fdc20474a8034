// The server draws every page. This starts what the page at hand needs.
import { $, ask, busyWith, parsed } from "./server.js";
import * as forms from "./forms.js";
import { onKey } from "./keys.js";
import * as marking from "./marking.js";
import { enliven } from "./table.js";
import { resume } from "./unsaved.js";

async function redraw() {
  const { text, url } = await ask(location.href);
  if (new URL(url).pathname !== location.pathname) return location.assign(url);
  const page = parsed(text);
  for (const details of document.querySelectorAll("main details[id]")) {
    page.getElementById(details.id)?.toggleAttribute("open", details.open);
  }
  const restoreCursor = forms.notingCursor();
  $("main").replaceWith(page.querySelector("main"));
  forms.restoreFields();
  restoreCursor();
  return enliven();
}

function hideNames(isHidden) {
  $("#hide-names").checked = isHidden;
  document.body.classList.toggle("hide-names", isHidden);
  localStorage.setItem("hide-names", isHidden ? "yes" : "");
}

hideNames(Boolean(localStorage.getItem("hide-names")));
$("#hide-names").addEventListener("change", ({ target }) => hideNames(target.checked));
// Each tab keeps its marker's name. A new one begins with the last that was typed.
if (!$("#marker").readOnly) $("#marker").value = sessionStorage.getItem("marker") ?? localStorage.getItem("marker") ?? $("#marker").value;
$("#marker").addEventListener("input", ({ target }) => {
  for (const storage of [sessionStorage, localStorage]) storage.setItem("marker", target.value);
});
document.addEventListener("keydown", onKey);
// A page that the browser has kept would show marks that are out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());

const resumed = busyWith(resume(forms.PAGE));
if ($("main.marking")) {
  forms.start(() => marking.refresh({ withRubric: true }));
  marking.start(resumed);
} else {
  forms.start(redraw);
  enliven();
}
