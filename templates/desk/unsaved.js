// Marks and comments that the gradebook does not have yet. Each is a draft:
//
//   path    the one answer that it is for. Empty if none was on the screen
//   base    that answer's saved marking and its version, as the marker saw them
//   given   what the marker has made of it: {items, points, comment}
//
// A draft is kept in the browser until it is saved or its marker gives it up.
import { $, BASE, busyWith, element, kept, post } from "./server.js";

const RETRY = 3000; // milliseconds

export const drafts = new Map(); // by path, or by a name of its own if it has none
export const changes = new EventTarget(); // "change" for any, and "saved" with the path and the result
const turns = new Map(); // by path: its last save, for which the next one waits

export function isSame(one, other) {
  const essence = ({ items, points, comment }) => JSON.stringify([items.toSorted(), points.trim(), comment.trim()]);
  return essence(one) === essence(other);
}

const storedAs = (draft) => `draft ${draft.page} ${draft.key}`;

export function keep(draft) {
  drafts.set(draft.key, draft);
  draft.pageOpened = performance.timeOrigin;
  kept.write(storedAs(draft), draft);
  draft.isStored = Boolean(kept.read(storedAs(draft)));
  showAll();
}

export function drop(draft) {
  drafts.delete(draft.key);
  kept.remove(storedAs(draft));
  showAll();
}

/** It is settled when the draft is saved, or has been given its `trouble`. */
export function save(path) {
  const turn = (turns.get(path) ?? Promise.resolve()).then(() => send(drafts.get(path)));
  turns.set(path, turn);
  return busyWith(turn);
}

async function send(draft, options) {
  if (!draft?.path || draft.theirs) return;
  const given = draft.given;
  if (isSame(given, draft.base.given) && !draft.sent.length && !draft.confirms) return drop(draft);
  draft.sent.push(given);
  keep(draft);
  let saved;
  try {
    saved = JSON.parse(await post(`${BASE}/${draft.path}`, { ...given, seen: draft.base.version, by: draft.by }, options));
  } catch (failure) {
    return failed(draft, failure);
  }
  Object.assign(draft, { base: saved, sent: [], confirms: false, trouble: "", retries: false });
  changes.dispatchEvent(new CustomEvent("saved", { detail: { path: draft.path, saved } }));
  return draft.given === given ? drop(draft) : keep(draft);
}

function failed(draft, { status, theirs, message }) {
  // It is no clash if the gradebook holds what the marker saw, or a save whose reply was lost.
  const isOwn = (given) => theirs.by === draft.by && given.comment.trim() === theirs.given.comment && isSameMark(given, theirs.given);
  // A colleague may have taken back a save of which this page never heard.
  const mayBeTakenBack = draft.sent.length > 1 && theirs?.by && theirs.by !== draft.by;
  const isAsSeen = !mayBeTakenBack && theirs?.apart === draft.base.apart && isSame(theirs.given, draft.base.given);
  // A comment that was written for one student may not be meant for another.
  const reachesMore = draft.base.is_alone && !theirs?.is_alone && draft.given.comment.trim();
  if (theirs && theirs.most === draft.base.most && !reachesMore && (isAsSeen || draft.sent.some(isOwn))) {
    draft.base = theirs;
    return send(draft);
  }
  Object.assign(draft, { theirs, trouble: message, retries: status === 0 });
  return keep(draft);
}

/** The gradebook writes "0,50" as "0.5". */
function isSameMark(one, other) {
  const plain = (given) => ({ ...given, comment: "", points: given.points.trim() && String(Number(given.points.replace(",", "."))) });
  return isSame(plain(one), plain(other));
}

// The list at the top of every page.

function row(draft) {
  const link = draft.path ? element("a", { href: `${BASE}/${draft.path}` }, draft.title) : draft.title;
  const discard = element("button", { onclick: () => drop(draft) }, "Discard");
  const comment = draft.given.comment ? element("q", { className: "said" }, draft.given.comment) : "";
  const place = element("button", { className: "reuse-stray" }, "Add to this answer");
  place.dataset.stray = draft.key;
  return element("li", {}, element("b", {}, "Not saved: "), link, `. ${draft.trouble} `, comment, " ", draft.path ? "" : place, " ", discard);
}

let listed = "";

function showAll() {
  const troubled = [...drafts.values()].filter((draft) => draft.trouble);
  const content = JSON.stringify(troubled.map(({ key, trouble, given }) => [key, trouble, given.comment]));
  if (content !== listed) $("#unsaved").replaceChildren(element("ul", {}, ...troubled.map(row)));
  listed = content;
  $("#unsaved").hidden = !troubled.length;
  $("#saved").textContent = troubled.length ? "Not saved" : drafts.size ? "Not saved yet…" : "Saved";
  document.body.classList.toggle("has-unsaved", drafts.size > 0);
  changes.dispatchEvent(new Event("change"));
}

const seenLeft = new Set(); // the keys of drafts whose pages were closed at an earlier look

/** Take over what closed pages have left, and those that a restart has cut off. */
async function adopt(page) {
  const open = (await navigator.locks.query()).held.map((lock) => lock.name);
  for (const key of kept.keys("draft ")) {
    const draft = kept.read(key);
    if (!draft || drafts.has(draft.key)) continue;
    const isCutOff = draft.address !== BASE && draft.pageOpened < performance.timeOrigin;
    if (open.includes(draft.page) && !isCutOff) continue;
    // Its own tab may just be going to another page, which has the first claim.
    const isOlderTab = performance.timeOrigin < draft.pageOpened;
    if (isOlderTab && !seenLeft.has(key)) {
      seenLeft.add(key);
      continue;
    }
    const trouble = draft.path ? draft.trouble : "No answer was on the screen.";
    keep({ ...draft, page, address: BASE, trouble, retries: true });
    kept.remove(key);
  }
}

async function retry(page) {
  const taken = [...drafts.values()].filter((draft) => draft.retries && draft.isStored && !kept.read(storedAs(draft)));
  taken.forEach(drop); // by a page of the restarted desk
  await adopt(page);
  await Promise.all([...drafts.values()].filter((draft) => draft.retries && draft.path).map((draft) => save(draft.path)));
  setTimeout(retry, RETRY, page);
}

/** A page holds a lock with its name for as long as it is open. */
export async function resume(page) {
  await new Promise((resolve) => navigator.locks.request(page, () => new Promise(() => resolve())));
  await retry(page);
}

// A tab may be closed with the cursor still in a field.
addEventListener("pagehide", () => drafts.forEach((draft) => draft.sent.includes(draft.given) || send(draft, { keepalive: true })));

addEventListener("beforeunload", (event) => {
  if (![...drafts.values()].every((draft) => kept.read(storedAs(draft)))) event.preventDefault();
});
