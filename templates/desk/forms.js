// The desk's plain forms: rubric items, a student's decisions, a shared review, the export.
import { $, BASE, ask, busyWith, kept, post, warn } from "./server.js";
import { forgetUnsent, listUnsent, noteUnsent } from "./unsent.js";

export const TYPED = "textarea, input:not([type=checkbox], [type=hidden], [type=file])";
export const PAGE = crypto.randomUUID(); // tells this open page from any other
export const undoable = []; // functions, the latest last
export const sending = new Set(); // the ids of the forms that are on their way
const LISTS = ["students"]; // the names whose boxes make a list
let lastSave = Promise.resolve();

// What is typed stays in the browser until the desk has it, even if the desk is restarted.

function keyOf(form) {
  const place = new URL(form.getAttribute("action"), location).pathname.slice(BASE.length + 1);
  return `form ${place} ${form.getAttribute("id")}`;
}

/** A form that shows what it replaces is kept with the version that it showed. */
function keptFields(form) {
  const fields = [...form.querySelectorAll(`${TYPED}, select`)];
  return "versioned" in form.dataset ? [...fields, form.elements.seen] : fields;
}

/** A student's box is known by their id, without the version of their record. */
const boxesOf = (form) => [...form.querySelectorAll("[type=checkbox]")].map((box) => [`${box.name} ${box.value.replace(/ \S*$/, "")}`, box]);

const hasTyping = (form) => [...form.querySelectorAll(TYPED)].some((field) => field.value !== field.defaultValue);

function keepFields(form) {
  const ticks = boxesOf(form).map(([key, box]) => [key, box.checked]);
  // A field that is as it was drawn must not hide what is saved later.
  const changed = keptFields(form).filter((field) => field.type === "hidden" || field.value !== field.defaultValue);
  kept.write(keyOf(form), Object.fromEntries([...ticks, ...changed.map(({ name, value }) => [name, value])]));
  if (hasTyping(form)) noteUnsent(keyOf(form));
  else forgetUnsent(keyOf(form));
}

export function restoreFields(root = document) {
  for (const form of root.querySelectorAll("form[action]:not([data-upload])")) {
    const values = kept.read(keyOf(form));
    if (!values) continue;
    for (const field of keptFields(form)) {
      const isOffered = !field.options || [...field.options].some(({ value }) => value === values[field.name]);
      if (isOffered) field.value = values[field.name] ?? field.value;
    }
    // One that has joined the list since was not seen, and so is not ticked.
    for (const [key, box] of boxesOf(form)) box.checked = values[key] ?? false;
    form.closest(".rubric-row")?.classList.add("editing");
    for (let fold = form.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  }
}

/** Call what this returns once the forms are drawn again. Or else further typing would press keys. */
export function notingCursor() {
  const { form, name, selectionStart, selectionEnd } = document.activeElement;
  const id = document.activeElement.matches(TYPED) && form?.getAttribute("id");
  return () => {
    const field = id && document.getElementById(id)?.elements[name];
    if (!field || field === document.activeElement) return;
    field.closest(".rubric-row")?.classList.add("editing");
    field.focus();
    field.setSelectionRange(selectionStart, selectionEnd);
  };
}

function contentOf(form) {
  const content = {};
  for (const { name, type, value, checked } of form.querySelectorAll("input, select")) {
    if (LISTS.includes(name)) content[name] = [...(content[name] ?? []), ...(checked || type === "hidden" ? [value] : [])];
    else content[name] = type === "checkbox" ? checked : value;
  }
  return content;
}

function isConfirmed(question) {
  $("#confirm-text").textContent = question;
  $("#confirm").returnValue = "";
  $("#confirm").showModal();
  return new Promise((resolve) => $("#confirm").addEventListener("close", () => resolve(Boolean($("#confirm").returnValue)), { once: true }));
}

async function send(form, content, redraw) {
  const action = form.getAttribute("action");
  let reply;
  warn(""); // now, so that what is said meanwhile stays
  noteUnsent(keyOf(form));
  try {
    reply = JSON.parse(await post(action, content));
  } catch (failure) {
    if (failure.status === 409) {
      // The message says what is there now, so the next save may replace it.
      const { seen, ...typed } = kept.read(keyOf(form)) ?? {};
      kept.write(keyOf(form), typed);
      await redraw();
    }
    $("#saved").textContent = "Not saved";
    return warn(`Not saved. ${failure.message}`);
  }
  forgetUnsent(keyOf(form));
  const isAsSent = keptFields(form).every(({ name, value }) => value === content[name]);
  if (isAsSent) form.reset();
  if (action === "rubric") undoable.push(() => undoItem(reply, redraw));
  await redraw();
  if (!isAsSent || [...document.querySelectorAll("form[action]")].some(hasTyping)) {
    $("#saved").textContent = "Not saved";
    return warn(isAsSent ? "That is saved, but what you typed into another form here is not." : "What you typed while that was being saved is not saved yet.");
  }
  if (!document.body.classList.contains("has-unsaved")) $("#saved").textContent = "Saved";
  return undefined;
}

async function undoItem(before, redraw) {
  await redraw();
  const asks = before.remove && $(`#row-${before.id} [data-is-used]`)?.dataset.asks;
  if (asks && !(await isConfirmed(asks))) return;
  await post("rubric", before).catch((failure) => warn(`Not undone. ${failure.message}`));
  await redraw();
}

async function upload(form, button) {
  const { text } = await ask(form.getAttribute("action"), { method: "POST", body: new FormData(form, button), signal: null });
  const { download, said, columns } = JSON.parse(text);
  warn("");
  if (columns.length) {
    form.elements.column.replaceChildren(new Option("Choose one", ""), ...columns.map((name) => new Option(name)));
    $("#columns").hidden = false;
    $("#exported").textContent = "This gradebook has several assignments. Choose the one to fill in.";
    return form.elements.column.focus();
  }
  $("#exported").textContent = said.length ? `Exported, with these remarks:\n${said.join("\n")}` : "Exported.";
  return Object.assign(document.createElement("a"), { href: download, download: "" }).click();
}

/** A refusal must be seen on the page that it is about. */
async function leaveOnceSaved(click, address) {
  click.preventDefault();
  await lastSave;
  if ($("#trouble").hidden) location.assign(address);
}

function editRows(rows) {
  rows.forEach((row) => row.classList.add("editing"));
  rows[0]?.querySelector("form [name=points]").focus();
}

/** `redraw` brings the page up to date after a change. */
export function start(redraw) {
  document.addEventListener("submit", async (event) => {
    const [form, button] = [event.target, event.submitter];
    const id = form.getAttribute("id");
    if (form.method === "dialog") return;
    event.preventDefault();
    if (sending.has(id) || (button?.dataset.asks && !(await isConfirmed(button.dataset.asks)))) return;
    document.activeElement.blur();
    sending.add(id);
    const content = { ...contentOf(form), remove: button?.name === "remove" };
    const work = "upload" in form.dataset ? upload(form, button) : send(form, content, redraw);
    lastSave = busyWith(work.catch((failure) => warn(failure.message))).then(() => sending.delete(id));
  });
  document.addEventListener("reset", ({ target }) => {
    kept.remove(keyOf(target));
    forgetUnsent(keyOf(target));
    target.closest(".rubric-row")?.classList.remove("editing");
  });
  document.addEventListener("input", ({ target }) => {
    const isExport = target.form?.matches("[data-upload]");
    if (isExport && ["gradebook", "exercises"].includes(target.name)) {
      target.form.elements.column.replaceChildren();
      $("#columns").hidden = true;
    } else if (target.form && !isExport && target.matches(`${TYPED}, select, [type=checkbox]`)) keepFields(target.form);
  });
  document.addEventListener("click", (event) => {
    const [button, link] = ["button", "a[href]:not([download])"].map((kind) => event.target.closest(kind));
    // The second click of a double one may meet another button, since the page is drawn again.
    if (button?.form && event.detail > 1) event.preventDefault();
    if (link && sending.size && !(event.ctrlKey || event.metaKey)) leaveOnceSaved(event, link.href);
    if (button?.dataset.edits) editRows([document.getElementById(button.dataset.edits)]);
    if (button?.id === "edit-all") editRows([...document.querySelectorAll(".rubric-row:has(form)")]);
    if (button?.id === "undo" && event.detail) button.blur();
    if (button?.id === "undo" && undoable.length) busyWith(undoable.pop()());
  });
  restoreFields();
  listUnsent();
}
