// Every page is a file of its own. Links between them swap the page's middle, so Python stays warm.
import { Editor } from "./editor.js";
import { Engine } from "./engine.js";
import * as storage from "./storage.js";

const $ = (selector) => document.querySelector(selector);
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
const MAX_FILE = 2_000_000;

let engine;
let task = null; // the exercise on show: its name and its editor

function warn(text) {
  $("#trouble").textContent = text;
  $("#trouble").hidden = !text;
}

function showProgress() {
  const standings = storage.all("standing");
  for (const link of document.querySelectorAll("main a[href$='.html']")) {
    link.dataset.standing = standings.get(link.getAttribute("href").slice(0, -".html".length)) ?? "";
  }
  const done = [...standings.values()].filter((one) => one === "done").length;
  $("#progress").textContent = `${done} of ${$("#progress").dataset.count} done`;
}

// One exercise.

function keep(name, code) {
  if (code === storage.read("code", name)) return;
  storage.write("code", name, code);
  if (storage.read("standing", name) !== "begun") storage.write("standing", name, "begun");
  $("#saved").textContent = storage.isAllStored() ? "Saved" : "";
  if (!storage.isAllStored()) warn("This browser refuses to store your work. Download it before you leave.");
  showProgress();
}

function openTask() {
  task?.editor.close();
  task = null;
  const { exercise: name, stub, version } = $("main").dataset;
  if (!name) return;
  const code = storage.read("code", name);
  if (code === null) storage.write("version", name, version);
  $("#changed").hidden = (storage.read("version", name) ?? version) === version;
  task = { name, editor: new Editor($("#editor"), code ?? stub, (text) => keep(name, text)) };
  showHints();
}

function showStatus(text) {
  if (task) $("#status").textContent = text ?? (engine.isReady ? "" : "Python is starting…");
}

async function check() {
  engine ??= startEngine();
  const own = task;
  const source = own.editor.text;
  const latest = (own.latest = Symbol());
  const isOnShow = () => task === own && own.latest === latest;
  $("#feedback").ariaBusy = "true";
  $("#stop").hidden = false;
  showStatus(engine.isReady ? "Checking…" : "Python is starting…");
  try {
    await engine.check(own.name, source, (feedback) => {
      if (source === own.editor.text) storage.write("standing", own.name, feedback.standing);
      if (isOnShow()) showFeedback(feedback, source);
      showProgress();
    });
  } catch (error) {
    if (isOnShow()) {
      $("#feedback").replaceChildren(Object.assign(document.createElement("p"), { className: "tip", textContent: error.message }));
      showStatus();
    }
  }
  if (isOnShow()) {
    $("#feedback").ariaBusy = "false";
    $("#stop").hidden = true;
  }
}

function showFeedback({ page, printed, flags, hint_for, standing, result }, source) {
  $("#feedback").replaceChildren(...parsed(page).querySelector("main").children);
  $("#feedback").ariaBusy = "false";
  $("#printed").textContent = `Your file printed:\n${printed}`;
  $("#printed").hidden = !printed;
  if (source === task.editor.text) task.editor.mark(flags);
  if (hint_for && $("#hint-for")) $("#hint-for").value = hint_for;
  showHints();
  const { checks } = result.exercises[0];
  const passed = checks.filter((one) => one.status === "passed").length;
  const count = `${passed} of ${checks.length} checks pass`;
  showStatus(standing === "done" ? "✓ Every public check passes." : `Not finished: ${count}.`);
  $("#results").scrollTop = 0;
}

/** Those that have been asked for, of the function that is chosen. */
function showHints(more = 0) {
  if (!$("#hint-for")) return;
  const chosen = $("#hint-for").value;
  const hints = [...document.querySelectorAll(".hint")];
  const own = hints.filter((hint) => hint.dataset.for === chosen);
  const count = Number(storage.read("hints", `${task.name} ${chosen}`)) + more;
  if (more) storage.write("hints", `${task.name} ${chosen}`, String(Math.min(count, own.length)));
  hints.forEach((hint) => (hint.hidden = !own.slice(0, count).includes(hint)));
  $("#hint").textContent = count >= own.length ? "No more hints" : count ? "Next hint" : "Hint";
  if (more) $("#results").scrollTop = 0;
}

function startAgain() {
  if (!confirm("Put the starting code in place of yours? Ctrl-Z brings yours back while this page is open.")) return;
  task.editor.text = $("main").dataset.stub;
  storage.write("version", task.name, $("main").dataset.version);
  $("#changed").hidden = true;
}

// The whole of the work.

async function download() {
  const { zipSync, strToU8 } = await import("./editor/fflate.js");
  const files = [...storage.all("code")].map(([name, code]) => [`${name}.py`, strToU8(code)]);
  if (!files.length) return warn("You have written nothing yet.");
  const href = URL.createObjectURL(new Blob([zipSync(Object.fromEntries(files))], { type: "application/zip" }));
  return Object.assign(document.createElement("a"), { href, download: "my-work.zip" }).click();
}

async function load(files) {
  const { unzipSync, strFromU8 } = await import("./editor/fflate.js");
  const { exercises } = await (await fetch("site.json")).json();
  const exerciseOf = (path) => exercises.find((name) => path.split("/").at(-1) === `${name}.py`);
  const filter = ({ name, originalSize }) => exerciseOf(name) && originalSize < MAX_FILE;
  const found = new Map();
  for (const file of files) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const contents = file.name.endsWith(".zip") ? unzipSync(bytes, { filter }) : { [file.name]: bytes };
    for (const [name, content] of Object.entries(contents)) {
      if (filter({ name, originalSize: content.length })) found.set(exerciseOf(name), strFromU8(content).replaceAll("\r\n", "\n"));
    }
  }
  if (!found.size) throw new Error(`it has no file with an exercise's name, such as ${exercises[0]}.py`);
  const others = [...found].filter(([name, code]) => (storage.read("code", name) ?? code) !== code);
  if (others.length && !confirm(`Replace your work here on ${others.map(([name]) => name).join(", ")}?`)) return;
  warn("");
  found.forEach((code, name) => keep(name, code));
  followStorage();
}

/** Another tab may have changed the work, and its change must not be typed over. */
function followStorage() {
  if (task) task.editor.text = storage.read("code", task.name) ?? task.editor.text;
  showProgress();
}

// Moving between pages.

let shown = location.pathname;

async function showPage() {
  const wanted = location.pathname;
  if (wanted !== shown) {
    const response = await fetch(wanted).catch(() => null);
    if (!response?.ok) return location.reload();
    const page = parsed(await response.text());
    if (location.pathname !== wanted) return undefined;
    shown = wanted;
    document.title = page.title;
    $("main").replaceWith(page.querySelector("main"));
    openPage();
    scrollTo(0, history.state?.top ?? 0);
    if (history.state?.top) return undefined;
  }
  return document.getElementById(decodeURIComponent(location.hash.slice(1)))?.scrollIntoView();
}

function openPage() {
  openTask();
  showProgress();
  // The page is drawn first, since starting Python takes all that a small machine has.
  setTimeout(() => {
    engine ??= startEngine();
    if (task) engine.prepare(task.name);
    showStatus();
  }, 200);
}

function startEngine() {
  const started = new Engine();
  started.addEventListener("ready", () => task && showStatus($("#stop").hidden ? "" : "Checking…"));
  // Only now, so that the large files come from the browser's cache and are not fetched twice.
  started.addEventListener("fetched", async () => {
    await navigator.serviceWorker?.register("offline.js");
    await navigator.serviceWorker?.ready;
    if (navigator.serviceWorker) document.body.dataset.offline = "ready";
  });
  return started;
}

const BUTTONS = {
  check,
  download,
  hint: () => showHints(1),
  load: () => $("#file").click(),
  reset: startAgain,
  stop: () => engine.stop("Stopped. Your code is kept, and Python is starting again."),
};

document.addEventListener("click", (event) => {
  BUTTONS[event.target.closest("button")?.id]?.();
  const link = event.target.closest("a");
  const isOwn = link && /^[\w-]+\.html(#|$)/.test(link.getAttribute("href"));
  if (!isOwn || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.replaceState({ top: scrollY }, "");
  history.pushState(null, "", link.href);
  showPage();
});

document.addEventListener("keydown", (event) => {
  const isCommand = event.ctrlKey || event.metaKey;
  if (task && ((event.key === "Enter" && (isCommand || event.shiftKey)) || (event.key === "s" && isCommand))) {
    event.preventDefault();
    check();
  }
});

document.addEventListener("change", async ({ target }) => {
  if (target.id === "hint-for") showHints();
  if (target.id === "file") {
    await load([...target.files]).catch((error) => warn(`That could not be loaded: ${error.message}.`));
    target.value = "";
  }
});

const hadRelease = navigator.serviceWorker?.controller;
navigator.serviceWorker?.addEventListener("controllerchange", () => {
  if (hadRelease) warn("The course has been updated. Reload the page to get it. Your work is kept.");
});
addEventListener("popstate", showPage);
for (const name of ["storage", "focus", "pageshow"]) addEventListener(name, followStorage);
addEventListener("beforeunload", (event) => {
  if (!storage.isAllStored() && storage.all("code").size) event.preventDefault();
});
openPage();
