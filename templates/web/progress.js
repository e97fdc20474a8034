// A student's code for each exercise, its earlier versions, and how far it has come.
import { $, engine, isServed, warn } from "./common.js";
import * as storage from "./storage.js";

const MAX_EARLIER = 10;
const PAUSE = 500; // milliseconds between two looks for work to check again
const CHECKS = JSON.parse($("#progress").dataset.checks); // by exercise: a digest of its stub and checks
export const FORMER = JSON.parse($("#progress").dataset.former); // each old name of an exercise, with its present one
const WORDS = { done: "Done", begun: "Begun", unchecked: "Checking…", "": "Not begun" };

/** A pass holds for the checks that gave it. A new release may have others. */
export function standingOf(name) {
  const standing = storage.read("standing", name) ?? "";
  if (standing !== "done" || storage.read("checks", name) === CHECKS[name]) return standing;
  return storage.read("code", name) === null ? "begun" : "unchecked";
}

export function setStanding(name, standing) {
  storage.write("standing", name, standing);
  storage.write("checks", name, CHECKS[name]);
  showProgress();
}

export function keep(name, code, standing = "begun") {
  if (code === storage.read("code", name)) return;
  storage.write("code", name, code);
  setStanding(name, standing);
  dispatchEvent(new CustomEvent("kept", { detail: name }));
  $("#saved").textContent = isServed ? "Saving…" : storage.isAllStored() ? "Saved" : "";
  if (!storage.isAllStored() && !isServed) warn("This browser refuses to store your work. Download it before you leave.", { lasts: true });
}

/** Work that was written under an exercise's old name. */
export function followRenames() {
  for (const [old, name] of Object.entries(FORMER)) {
    const code = storage.read("code", old);
    if (code === null) continue;
    if (storage.read("earlier", name) === null) storage.write("earlier", name, JSON.stringify(earlierOf(old)));
    if (storage.read("code", name) === null) keep(name, code, "unchecked");
    else setAside(name, storage.read("code", name), code);
    if (storage.isAllStored()) storage.remove("code", old);
  }
}

/** The latest first. */
export const earlierOf = (name) => JSON.parse(storage.read("earlier", name) ?? "[]");

/** Before its code is replaced as a whole. */
export function setAside(name, stub = "", code = storage.read("code", name)) {
  if (!code?.trim() || code === stub) return;
  const others = earlierOf(name).filter((one) => one.code !== code);
  storage.write("earlier", name, JSON.stringify([{ code, time: Date.now() }, ...others].slice(0, MAX_EARLIER)));
}

export function showProgress() {
  const names = Object.keys(CHECKS);
  for (const link of document.querySelectorAll("main a[href$='.html']:not(.button)")) {
    link.dataset.standing = standingOf(link.getAttribute("href").slice(0, -".html".length));
  }
  for (const label of document.querySelectorAll("[data-state-of]")) {
    label.dataset.state = standingOf(label.dataset.stateOf);
    label.textContent = WORDS[label.dataset.state];
  }
  const done = names.filter((name) => standingOf(name) === "done");
  $("#progress").textContent = `${done.length} of ${names.length} done`;
  if ($("#finished")) $("#finished").checked = done.includes($("#finished").value);
  if (!$("#onward")) return;
  $("main .meter span").style.width = `${(100 * done.length) / names.length}%`;
  const next = names.find((name) => !done.includes(name));
  if (!names.some(standingOf)) return;
  $("#onward").hidden = !next;
  $("#all-done").hidden = Boolean(next);
  if (next) Object.assign($("#onward"), { href: `${next}.html`, textContent: `Go on: ${$(`li a[href='${next}.html']`).textContent}` });
}

/** Work that was loaded, or whose checks have changed, is checked while Python has nothing to do. */
export async function checkTheUnchecked() {
  const name = Object.keys(CHECKS).find((one) => standingOf(one) === "unchecked");
  if (name && engine().isIdle) {
    const source = storage.read("code", name);
    let standing = "begun";
    await engine().check(name, source, (feedback) => (standing = feedback.standing)).catch(() => {});
    if (source === storage.read("code", name)) setStanding(name, standing);
  }
  setTimeout(checkTheUnchecked, name ? PAUSE / 10 : PAUSE);
}
