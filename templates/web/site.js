// Every page is a file of its own. Links between them swap the page's middle, so Python stays warm.
import { $, engine, isServed, parsed, saveAs, warn } from "./common.js";
import { followDrafts, hasUnsent } from "./drafts.js";
import { handIn } from "./handing-in.js";
import { openLesson } from "./lesson.js";
import { checkTheUnchecked, followRenames, setStanding, showProgress } from "./progress.js";
import * as storage from "./storage.js";
import { check, followStorage, openTask, showHints, showPane, showStatus, startAgain, switchEditor, task } from "./task.js";
import { download, load } from "./work.js";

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
    if (!$("#trouble.lasts")) warn("");
    $("#saved").textContent = "";
    openPage();
    scrollTo(0, history.state?.top ?? 0);
    if (history.state?.top) return undefined;
  }
  return document.getElementById(decodeURIComponent(location.hash.slice(1)))?.scrollIntoView();
}

function openPage() {
  openTask();
  openLesson();
  showProgress();
  // The keys that scroll, and a screen reader, begin with the text.
  $(".reading").focus({ preventScroll: true });
  // The page is drawn first, since starting Python takes all that a small machine has.
  setTimeout(() => {
    engine().addEventListener("ready", onReady);
    if (task) engine().prepare(task.name);
    if (task && $("#stop").hidden && !$("#status").textContent) showStatus();
  }, 200);
}

function onReady() {
  if (task && $("#status").textContent === "Python is starting…") showStatus($("#stop").hidden ? "" : "Checking…");
}

function followOthers() {
  followStorage();
  showProgress();
}

/** A browser would ask the network for a download, and not the copy that is kept for offline use. */
async function downloadHandout() {
  const response = await fetch("handout.zip").catch(() => null);
  if (response?.ok) saveAs(await response.blob(), "handout.zip");
  else warn("The handout could not be fetched. Are you online?");
}

const BUTTONS = {
  check,
  download,
  handIn,
  hint: () => showHints(1),
  load: () => $("#file").click(),
  reset: startAgain,
  switch: switchEditor,
  stop: () => engine().stop("Stopped. Your code is kept, and Python is starting again."),
};

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  BUTTONS[button?.id]?.();
  if (button?.closest("#panes")) showPane(button.value);
  const address = event.target.closest("a")?.getAttribute("href") ?? "";
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (address === "handout.zip") {
    event.preventDefault();
    downloadHandout();
  } else if (/^[\w-]+\.html(#|$)/.test(address)) {
    event.preventDefault();
    history.replaceState({ top: scrollY }, "");
    history.pushState(null, "", address);
    showPage();
  }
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
  if (target.id === "finished") setStanding(target.value, target.checked ? "done" : "");
  if (target.id === "file") {
    await load([...target.files]).catch((error) => warn(`That could not be loaded: ${error.message}.`));
    target.value = "";
    followOthers();
  }
});

const hadRelease = navigator.serviceWorker?.controller;
navigator.serviceWorker?.addEventListener("controllerchange", () => {
  if (hadRelease) warn("The course has been updated. Reload the page to get it. Your work is kept.", { lasts: true });
});
addEventListener("popstate", showPage);
for (const name of ["storage", "focus", "pageshow"]) addEventListener(name, followOthers);
addEventListener("beforeunload", (event) => {
  if (!storage.isAllStored() && (isServed ? hasUnsent() : storage.all("code").size)) event.preventDefault();
});
if (isServed) await followDrafts(followOthers);
else followRenames();
openPage();
setTimeout(checkTheUnchecked, 200);
