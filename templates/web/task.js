// One exercise: its editor, its checks, its hints.
import { $, element, engine, parsed } from "./common.js";
import { Editor } from "./editor.js";
import { MathsEditor } from "./maths.js";
import { earlierOf, keep, setAside, setStanding, standingOf } from "./progress.js";
import * as storage from "./storage.js";

const NARROW = matchMedia("(max-width: 59.99rem)");

export let task = null; // the exercise on show: its name and its editor

export function openTask() {
  task?.editor.close();
  task = null;
  const { exercise: name, stub, version } = $("main").dataset;
  if (!name) return;
  const code = storage.read("code", name);
  if (code === null) storage.write("version", name, version);
  $("#changed").hidden = (storage.read("version", name) ?? version) === version;
  task = { name, editor: new Editor($("#editor"), code ?? stub, onEdit) };
  if ($("#maths")) switchEditor();
  showHints();
  showEarlier();
  showSuccess(standingOf(name) === "done");
}

/** Between the maths editor and the Python file behind it. */
export function switchEditor() {
  const isMaths = $("main").classList.toggle("in-maths");
  $("#switch").textContent = isMaths ? "Python" : "Maths";
  task.maths ??= new MathsEditor(task.editor);
  showMaths();
}

function showMaths() {
  if ($("main.in-maths")) task.maths.show();
}

function onEdit(text) {
  keep(task.name, text);
  showMaths();
  showSuccess(standingOf(task.name) === "done");
  if (task.checked !== undefined && $("#stop").hidden) showStatus(text === task.checked ? task.verdict : "Changed since the last check.");
}

function showSuccess(isDone) {
  $("#success").hidden = !isDone;
}

export function showPane(pane) {
  $("main").dataset.pane = pane;
  for (const button of document.querySelectorAll("#panes button")) button.ariaPressed = String(button.value === pane);
}

/** On a phone it takes the editor's place. */
export function revealResults() {
  if (NARROW.matches) showPane("feedback");
  $("#results").scrollTop = 0;
}

export function showStatus(text) {
  if (task) $("#status").textContent = text ?? (engine().isReady ? "" : "Python is starting…");
}

export async function check() {
  const own = task;
  const source = own.editor.text;
  const latest = (own.latest = Symbol());
  const isOnShow = () => task === own && own.latest === latest;
  $("#feedback").ariaBusy = "true";
  $("#stop").hidden = false;
  showStatus(engine().isReady ? "Checking…" : "Python is starting…");
  revealResults();
  try {
    await engine().check(own.name, source, (feedback) => {
      if (source === (storage.read("code", own.name) ?? source)) setStanding(own.name, feedback.standing);
      if (isOnShow()) showFeedback(feedback, source);
    });
  } catch (error) {
    if (isOnShow()) {
      $("#feedback").replaceChildren(element("p", { className: "tip" }, error.message));
      $("#advice").hidden = $("#printed").hidden = true;
      showStatus();
    }
  }
  if (isOnShow()) {
    $("#feedback").ariaBusy = "false";
    $("#stop").hidden = true;
  }
}

function showFeedback({ page, advice, printed, flags, hint_for, standing, result }, source) {
  const isCurrent = source === task.editor.text;
  $("#public").hidden = false;
  $("#feedback").replaceChildren(...parsed(page).querySelector("main").children);
  $("#feedback").ariaBusy = "false";
  Object.assign($("#advice"), { textContent: advice, hidden: !advice });
  Object.assign($("#printed"), { textContent: `Your code printed:\n${printed}`, hidden: !printed });
  if (isCurrent) task.editor.mark(flags);
  if (hint_for && $("#hint-for")) $("#hint-for").value = hint_for;
  showHints();
  const { checks } = result.exercises[0];
  const passed = checks.filter((one) => one.status === "passed").length;
  task.checked = source;
  const lacking = passed < checks.length ? `${passed} of ${checks.length} checks pass` : "the checks pass, but a part is not written yet";
  task.verdict = standing === "done" ? "✓ Every public check passes." : `Not finished: ${lacking}.`;
  showStatus(isCurrent ? task.verdict : "Changed since the last check.");
  showSuccess(isCurrent && standing === "done");
}

/** Those that have been asked for, of the function that is chosen. */
export function showHints(more = 0) {
  if (!$("#hint-for")) return;
  const chosen = $("#hint-for").value;
  const hints = [...document.querySelectorAll(".hint")];
  const own = hints.filter((hint) => hint.dataset.for === chosen);
  const count = Number(storage.read("hints", `${task.name} ${chosen}`)) + more;
  if (more) storage.write("hints", `${task.name} ${chosen}`, String(Math.min(count, own.length)));
  hints.forEach((hint) => (hint.hidden = !own.slice(0, count).includes(hint)));
  $("#hint").textContent = count >= own.length ? "No more hints" : count ? "Next hint" : "Hint";
  if (more) revealResults();
}

function showEarlier() {
  const rows = earlierOf(task.name).map(({ code, time }) => {
    const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const button = element("button", { onclick: () => replaceCode(code) }, "Bring it back");
    const view = element("details", {}, element("summary", {}, `Set aside ${when}`), element("pre", {}, code));
    return element("li", { className: "split" }, view, button);
  });
  $("#earlier ul").replaceChildren(...rows);
  $("#earlier").hidden = !rows.length;
}

function replaceCode(code) {
  setAside(task.name, $("main").dataset.stub);
  task.editor.text = code;
  showEarlier();
  if (!NARROW.matches) task.editor.focus();
}

export function startAgain() {
  replaceCode($("main").dataset.stub);
  setStanding(task.name, "");
  storage.write("version", task.name, $("main").dataset.version);
  $("#changed").hidden = true;
  $("#earlier").open = true;
  if (!$("#earlier").hidden) showStatus("Your code is kept under “Earlier versions”.");
}

/** Another tab, or a file that was loaded, may have changed the code. It must not be typed over. */
export function followStorage() {
  if (!task) return;
  task.editor.text = storage.read("code", task.name) ?? task.editor.text;
  showEarlier();
  showSuccess(standingOf(task.name) === "done");
}
