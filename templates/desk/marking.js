// Marking one question. Every key and click acts on the present visit:
//
//   answer   the digest of the answer that it shows. Empty while that is on its way, or if none came
//   saved    its marking and version, as the gradebook last told them
//   early    what the marker has given before the answer came. It is applied to that answer alone
//
// A move begins a new visit at once, and clears the screen. So nothing reaches the answer before.
import { $, BASE, busyWith, markerName, parsed, post, warn } from "./server.js";
import { PAGE, notingCursor, restoreFields, undoable } from "./forms.js";
import { changes, drafts, drop, isSame, keep, save } from "./unsaved.js";

const NOTHING = { items: [], points: "", comment: "" };
const WHOLE = ["full", "none"];
const RENEW = 30_000; // milliseconds between two renewals of the hold
const IDLE = 600_000; // without a key or a click, after which it is left to lapse
const LONGEST_PRESS = 3000;
const QUESTION = location.pathname.slice(BASE.length + 1).replace(/[^/]*$/, "");

let visit = { answer: "", early: [], arrival: Promise.resolve(), from: "" };
const ownVersions = new Map(); // by path: the version that this page saved last
const seenVersions = new Map(); // by path: the version that this page heard of last
const othersChanges = new Map(); // by path: how often that was not this page's doing
let lastActive = Date.now();
let pointerIsUp = Promise.resolve();

const pathOf = (one) => QUESTION + one.answer;
const draftOf = (one) => (one.answer ? drafts.get(pathOf(one)) : undefined);
const applied = (edits, given) => edits.reduce((sofar, edit) => edit(sofar), given);
const givenIn = (one) => (one.answer ? (draftOf(one) ?? one.saved).given : applied(one.early, NOTHING));

function newDraft(key, path, base, given) {
  const title = $("main h1").textContent;
  return { key, path, base, given, title, by: markerName(), page: PAGE, address: BASE, sent: [], trouble: "" };
}

// Edits. Each is a function from what was given to what is given now.

const pointsOf = (id) => Number($(`[name=items][value="${id}"]`)?.dataset.points ?? 0);
/** After a deduction, "Full marks" is what the sum starts from, and so it stays. */
const givingWay = (items) => items.filter((id) => (id === "full" ? !items.some((other) => pointsOf(other) < 0) : WHOLE.includes(id)));
const without = (items, gone) => items.filter((id) => !gone.includes(id));

/** "Full marks" and "No marks" replace all else, and give way to anything that adds points. */
const toggling = (id) => (before) => {
  const given = before.is_apart ? { ...NOTHING, comment: before.comment } : { ...before, gaveWay: [] };
  if (given.items.includes(id) && (!WHOLE.includes(id) || (given.items.length === 1 && !given.points))) {
    return { ...given, items: given.items.filter((other) => other !== id) };
  }
  if (WHOLE.includes(id)) return { ...given, items: [id], points: "" };
  return { ...given, items: [...without(given.items, pointsOf(id) > 0 ? givingWay(given.items) : []), id] };
};

const settingPoints = (points) => (given) => {
  // What has given way comes back if the number is given a minus after all.
  const items = [...new Set([...(given.gaveWay ?? []), ...given.items])];
  const gaveWay = Number(points.replace(",", ".")) > 0 ? givingWay(items) : [];
  return { comment: given.comment, points, gaveWay, items: without(items, gaveWay) };
};

const joined = (first, second) => (` ${first} `.includes(` ${second.trim()} `) || !second.trim() ? first : `${first} ${second}`.trimStart());
const adding = (comment) => (given) => ({ ...given, comment: joined(given.comment, comment) });

/** Before the answer has come. It may bring a comment that was not shown, which must stay. */
const retyping = (shown, text) => (given) => {
  const unseen = given.comment.endsWith(shown) ? given.comment.slice(0, given.comment.length - shown.length) : given.comment;
  return { ...given, comment: unseen && text ? `${unseen.trimEnd()} ${text.trimStart()}` : unseen + text };
};

function edit(change, one = visit) {
  if (!one.answer) {
    one.early.push(Object.assign(change, { step: change.isUndo ? null : one.step }));
    return keepEarly(one);
  }
  const before = givenIn(one);
  const draft = draftOf(one) ?? newDraft(pathOf(one), pathOf(one), one.saved, before);
  const given = change({ ...before, restored: [] });
  const known = [...one.saved.given.items, ...[...document.querySelectorAll("[name=items]")].map((box) => box.value)];
  // An item that was given before the answer came, and has gone since, is for the desk to refuse.
  draft.given = { ...given, items: given.items.filter((id) => known.includes(id) || one.early.includes(change)) };
  draft.by = markerName();
  return keep(draft);
}

/** Until its answer comes it is for none, and must not be lost. */
function keepEarly(one) {
  const given = givenIn(one);
  one.stray ??= newDraft(crypto.randomUUID(), "", null, given);
  Object.assign(one.stray, { given, trouble: one.hasNone ? "No answer was on the screen." : "" });
  if (given.comment.trim() || !(one.hasNone || isSame(given, NOTHING))) keep(one.stray);
  else drop(one.stray);
}

/** Before each change, whether or not its answer has come. */
function noteForUndo(one) {
  const step = { undo: one.answer ? undoing(one) : null };
  one.step = step;
  undoable.push(() => {
    if (step.undo) return step.undo();
    one.early = one.early.filter((change) => change.step !== step);
    keepEarly(one);
    if (one !== visit && one !== visit.target) move("to", one);
  });
}

/** A function that gives its answer back what it has now. */
function undoing(one) {
  const [answer, path, before] = [one.answer, pathOf(one), givenIn(one)];
  const changesThen = othersChanges.get(path);
  const differing = !one.saved.given.is_apart && one.saved.apart;
  return function undo() {
    if (differing) return warn(`Not undone. These students had marks of their own (${differing}). Set those again on their pages.`);
    // What a colleague gave since then would go too, so the marker must choose.
    if (othersChanges.get(path) !== changesThen) {
      const draft = drafts.get(path);
      if (draft && !draft.trouble) return save(path).then(undo); // its reply would hide the clash
      ownVersions.delete(path);
    }
    if (visit.answer !== answer) move("to", { answer });
    const shown = givenIn(visit);
    edit(Object.assign(() => ({ ...before, restored: before.removed }), { isUndo: true }));
    if (visit.answer) clashWithColleague(visit, shown);
    return saveVisit();
  };
}

function editAndSave(change) {
  const one = visit;
  noteForUndo(one);
  edit(change);
  return saveVisit(one);
}

async function saveVisit(one = visit) {
  await one.arrival;
  if (!draftOf(one)) return;
  await save(pathOf(one));
  if (one === visit && (!draftOf(one)?.trouble || draftOf(one).theirs)) await refresh();
}

// Visits.

async function fetchParts(how, answer, query = "") {
  return parsed(await post(`${BASE}/${QUESTION}visit${query}`, { page: PAGE, move: how, answer })).querySelector("main");
}

/** `target` may be an earlier visit, whose answer is known by the time that this one's is asked for. */
function move(how, target = {}) {
  const left = visit;
  if (how === "next" && left.isUnconfirmed) {
    edit((given) => given);
    draftOf(left).confirms = true;
    undoable.push(() => move("to", left)); // they now share one mark, which can be changed
  }
  const one = { answer: "", early: [], target };
  visit = one;
  one.arrival = busyWith(arrive(one, left, how));
  $("#about").replaceChildren();
  $("#standing").replaceChildren();
  $("#pieces").innerHTML = '<p class="soft">Fetching the answer…</p>';
  $("#score").textContent = "–";
  show();
}

async function arrive(one, left, how) {
  // The hold on an answer is given up only once its mark is in.
  await left.arrival;
  if (draftOf(left)) await save(pathOf(left));
  one.from = one.target.answer || left.answer || left.from;
  let parts;
  try {
    parts = await fetchParts(how, one.from);
  } catch (failure) {
    if (one === visit) $("#pieces").innerHTML = "<p>No answer could be fetched. <kbd>Enter</kbd> tries again.</p>";
    warn(failure.message);
  }
  if (parts) warn("");
  if (parts && one === visit) putInPlace(parts);
  if (parts?.dataset.answer) begin(one, parts);
  else {
    one.hasNone = true;
    keepEarly(one);
  }
  if (one !== visit) return;
  history.replaceState(null, "", `${BASE}/${pathOf(one)}`);
  scrollTo(0, 0);
  show();
}

function begin(one, parts) {
  take(one, parts);
  if (!one.early.length) return;
  const before = givenIn(one);
  for (const change of one.early) {
    if (change.step) change.step.undo ??= undoing(one);
    edit(change, one);
  }
  clashWithColleague(one, before);
  drop(one.stray);
}

/** After an edit that was not made with a colleague's mark in view, the marker must choose. */
function clashWithColleague(one, before) {
  // Two markers may have one name, so only what this page saved is surely this marker's.
  const isAnothers = one.saved.by && one.saved.version !== ownVersions.get(pathOf(one));
  // While a save of this page's is under way, the desk itself will tell of any clash.
  if (!isAnothers || isSame(before, givenIn(one)) || draftOf(one).sent.length) return;
  keep(Object.assign(draftOf(one), { theirs: one.saved, trouble: `${one.saved.by} had marked this answer.` }));
}

function take(one, { dataset }) {
  Object.assign(one, { answer: dataset.answer, saved: JSON.parse(dataset.saved), isUnconfirmed: "unconfirmed" in dataset });
  noteVersion(pathOf(one), one.saved);
}

const countOthersChange = (path) => othersChanges.set(path, (othersChanges.get(path) ?? 0) + 1);

function noteVersion(path, { version }) {
  if (seenVersions.get(path) !== version) countOthersChange(path);
  seenVersions.set(path, version);
}

function putInPlace(parts, { withRubric = !$("#rubric .editing:focus-within") } = {}) {
  const [focused, restoreCursor] = [document.activeElement, notingCursor()];
  const twin = focused.name === "items" && `[name=items][value="${focused.value}"]`;
  for (const part of [...parts.children].filter((one) => withRubric || one.id !== "rubric")) {
    const old = document.getElementById(part.id);
    const html = part.outerHTML;
    const isAsItWas = ["rubric", "comments"].includes(part.id) && old.drawnAs === html;
    if (!isAsItWas) old.replaceWith(Object.assign(part, { drawnAs: html }));
  }
  if (twin) $(twin)?.focus();
  restoreFields($("#rubric"));
  restoreCursor();
}

/** Brings the news of the answer on the screen, and renews the hold on it. */
export async function refresh(options) {
  const one = visit;
  await one.arrival;
  const request = (one.request = Symbol());
  const known = one.saved;
  const parts = await busyWith(fetchParts(one.answer ? "to" : "stay", one.answer, "?shown")).catch(() => null);
  await pointerIsUp; // a part that is replaced or moved under the pointer loses its click
  if (!parts || one !== visit || one.request !== request || one.saved !== known) return;
  if (one.answer && !parts.dataset.answer) return warn("The student has replaced this answer meanwhile.");
  putInPlace(parts, options);
  // With the cursor in a field, a colleague's words must not slip in under it.
  const isTyping = document.activeElement.closest("#marking");
  // This reply may have overtaken that of a save, which would then pass for a colleague's.
  const isSaving = draftOf(one)?.sent.length && !draftOf(one).theirs;
  if (one.answer && !isTyping && !isSaving) take(one, parts);
  show();
}

// Showing the model.

function inWords({ items, points, comment }) {
  const words = items.map((id) => $(`[name=items][value="${id}"]`)?.dataset.words ?? "A new rubric item");
  return [...words, points && `${points} further`, comment && `“${comment}”`].filter(Boolean).join("\n") || "Nothing";
}

function show() {
  const given = givenIn(visit);
  const draft = draftOf(visit);
  $("main").dataset.answer = visit.answer;
  $("#panel").classList.toggle("unsaved", Boolean(draft));
  for (const box of document.querySelectorAll("[name=items]")) box.checked = given.items.includes(box.value);
  for (const name of ["points", "comment"]) {
    // The gradebook drops the space after which the marker is about to go on.
    if ($(`#${name}`).value.trimEnd() !== given[name].trimEnd()) $(`#${name}`).value = given[name];
  }
  $("#clash").hidden = !draft?.theirs;
  if (!draft?.theirs) return;
  $("#clash-who").textContent = draft.trouble;
  $("#clash-theirs").textContent = draft.theirs.apart || inWords(draft.theirs.given);
  $("#clash-mine").textContent = inWords(given);
}

function settleClash(choose) {
  const draft = draftOf(visit);
  const { theirs, given } = draft;
  visit.saved = theirs;
  noteVersion(pathOf(visit), theirs);
  // Undo now leads back to the colleague's mark, and any step before that must ask again.
  countOthersChange(pathOf(visit));
  draft.given = theirs.given;
  noteForUndo(visit);
  keep(Object.assign(draft, { base: theirs, given: choose(theirs.given, given), theirs: null, trouble: "", sent: [] }));
  return saveVisit();
}

const CHOICES = {
  "keep-theirs": (theirs) => theirs,
  "keep-mine": (theirs, mine) => mine,
  "keep-both": (theirs, mine) => ({ ...mine, comment: mine.comment.startsWith(theirs.comment) ? mine.comment : `${theirs.comment} ${mine.comment}`.trim() }),
};

function onClick(event) {
  if (event.detail) event.target.closest("summary")?.blur();
  const target = event.target.closest("[name=items], button");
  if (!target) return;
  const { move: how, comment, stray } = target.dataset;
  if (target.name === "items") editAndSave(toggling(target.value));
  else if (how) move(how);
  else if (comment) editAndSave(adding(comment));
  else if (target.id in CHOICES) settleClash(CHOICES[target.id]);
  else if (stray && visit.answer) {
    editAndSave(adding(drafts.get(stray).given.comment));
    drop(drafts.get(stray));
  } else return;
  if (event.detail) target.blur(); // after a click, Enter is for the next answer
}

function onInput({ target }) {
  const text = target.value;
  if (!visit.isTyping) {
    noteForUndo(visit);
    visit.shownBeforeTyping = givenIn(visit).comment;
  }
  visit.isTyping = true;
  if (target.id === "points") return edit(settingPoints(text));
  if (visit.answer) return edit((given) => ({ ...given, comment: text }));
  visit.early = visit.early.filter((change) => change.step !== visit.step);
  return edit(retyping(visit.shownBeforeTyping, text));
}

/** It lasts until the click that follows has been heard. A menu may swallow the release. */
function onPointerDown() {
  pointerIsUp = new Promise((resolve) => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, LONGEST_PRESS);
  });
}

export function start(resumed) {
  visit.arrival = resumed; // what earlier pages left unsaved goes first
  document.addEventListener("click", onClick);
  document.addEventListener("pointerdown", onPointerDown);
  $("#marking").addEventListener("input", onInput);
  $("#marking").addEventListener("focusin", ({ target }) => target.id === "points" && target.select());
  $("#marking").addEventListener("focusout", () => {
    visit.isTyping = false;
    busyWith(saveVisit());
  });
  changes.addEventListener("change", show);
  changes.addEventListener("saved", ({ detail: { path, saved } }) => {
    ownVersions.set(path, saved.version);
    seenVersions.set(path, saved.version);
    if (path === pathOf(visit)) Object.assign(visit, { saved, isUnconfirmed: false });
  });
  for (const name of ["keydown", "pointerdown", "scroll"]) addEventListener(name, () => (lastActive = Date.now()));
  setInterval(() => Date.now() - lastActive < IDLE && refresh(), RENEW);
  addEventListener("pagehide", () => post(`${BASE}/leave`, { page: PAGE }, { keepalive: true }).catch(() => {}));
  const wanted = $("main").dataset.wanted;
  move(wanted ? "to" : "next", { answer: wanted });
}
