// The server draws every page. This sends what the marker does, and puts the new page in place.

const $ = (selector) => document.querySelector(selector);
const TYPED = "textarea, input:not([type=checkbox], [type=hidden], [type=file])";
const STANDARD_ITEMS = ["full", "none"];
const undoable = [];

// Keys come faster than answers from the server, so each action waits for the one before.
// When one fails, those behind it are dropped: they were meant for a page that never came.
let queue = Promise.resolve();
let waiting = 0;
let failures = 0;
let isBehind = false; // a save is not yet on the page, which is drawn once no action waits

function inTurn(action) {
  const failuresBefore = failures;
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue
    .then(() => failures === failuresBefore && action())
    .then(() => isBehind && waiting === 1 && show(location.href))
    .catch((error) => {
      failures += 1;
      $("#saved").textContent = "";
      $("#trouble").textContent = error.message;
      $("#trouble").hidden = false;
    })
    .finally(() => {
      waiting -= 1;
      document.body.ariaBusy = String(waiting > 0);
    });
}

async function ask(address, options = {}) {
  const outcome = options.method ? "Not saved. " : "";
  const response = await fetch(address, options).catch(() => {
    throw new Error(`${outcome}The desk does not answer. What you typed is kept here.`);
  });
  if (response.ok) return response;
  const text = await response.text();
  if (response.status === 409) await show(location.href, true);
  throw new Error(response.status === 409 ? text : outcome + text);
}

async function show(address, staysHere = false) {
  isBehind = false;
  const response = await ask(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const [old, fresh] = [$("main"), page.querySelector("main")];
  if (!staysHere && fresh.className !== old.className) return location.assign(response.url);
  for (const details of old.querySelectorAll("details[id]")) {
    page.getElementById(details.id)?.toggleAttribute("open", details.open);
  }
  const focused = document.activeElement;
  const hasMoved = fresh.dataset.answer !== old.dataset.answer;
  old.replaceWith(fresh);
  if (hasMoved) {
    history.replaceState(null, "", response.url);
    scrollTo(0, 0);
  }
  restoreDrafts();
  if (focused.matches(TYPED) && focused.form && !hasMoved) {
    const field = document.getElementById(focused.form.getAttribute("id"))?.elements[focused.name];
    field?.focus();
    field?.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
}

// What is typed stays in the browser until the server has it, even if the desk is restarted.

function draftKey(field) {
  const place = field.form.getAttribute("action") + field.form.getAttribute("id");
  const question = location.pathname.split("/").slice(2, -1);
  return `draft ${question} ${place} ${field.name}`;
}

const typedFields = (root) => [...root.querySelectorAll(TYPED)].filter((field) => field.form);

function restoreDrafts() {
  for (const field of typedFields(document)) {
    field.value = localStorage.getItem(draftKey(field)) ?? field.defaultValue;
  }
}

function contentOf(form, isAsShown = false) {
  const content = { items: [] };
  for (const field of form.querySelectorAll("input, textarea")) {
    const isChecked = isAsShown ? field.defaultChecked : field.checked;
    if (field.name === "items") content.items.push(...(isChecked ? [field.value] : []));
    else if (field.type === "checkbox") content[field.name] = isChecked;
    else content[field.name] = isAsShown ? field.defaultValue : field.value;
  }
  return content;
}

async function post(address, content) {
  $("#saved").textContent = "Saving…";
  const response = await ask(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...content, by: $("#marker").value }),
  });
  $("#saved").textContent = "Saved";
  $("#trouble").hidden = true;
  return response.json();
}

async function save(form, more = {}) {
  const content = contentOf(form);
  const answer = await post(form.getAttribute("action"), { ...content, ...more });
  for (const field of typedFields(form)) {
    if (field.value === content[field.name]) localStorage.removeItem(draftKey(field));
  }
  return answer;
}

// Marking one answer.

const isChanged = (form) => JSON.stringify(contentOf(form)) !== JSON.stringify(contentOf(form, true));

async function saveMarking() {
  const form = $("#marking");
  const before = contentOf(form, true);
  const sent = contentOf(form);
  const { version } = await save(form);
  undoable.push({ address: location.href, before, version });
  for (const field of form.elements) {
    if (field.name === "items") field.defaultChecked = sent.items.includes(field.value);
    else field.defaultValue = field.name === "seen" ? version : sent[field.name];
  }
  delete form.dataset.unconfirmed;
  isBehind = true;
}

async function changeMarking(change) {
  change($("#marking"));
  if (isChanged($("#marking"))) await saveMarking();
}

function toggle(id) {
  return changeMarking((form) => {
    const boxes = [...form.querySelectorAll("[name=items]")];
    const box = boxes.find((one) => one.value === id);
    box.checked = !box.checked;
    // "Full marks" and "No marks" exclude each other.
    if (box.checked && STANDARD_ITEMS.includes(id)) {
      boxes.filter((one) => one !== box && STANDARD_ITEMS.includes(one.value)).forEach((one) => (one.checked = false));
    }
  });
}

async function go(button) {
  const form = $("#marking");
  const confirms = "confirms" in button.dataset && "unconfirmed" in form.dataset;
  if (isChanged(form) || confirms) await saveMarking();
  await show(button.dataset.go);
}

async function undo() {
  const last = undoable.pop();
  if (!last) return;
  await show(last.address);
  const { version } = await post(last.address, { ...last.before, seen: last.version });
  const earlier = undoable.findLast((one) => one.address === last.address);
  if (earlier?.version === last.before.seen) earlier.version = version;
  await show(last.address);
}

async function upload(form, button) {
  const response = await ask(form.getAttribute("action"), { method: "POST", body: new FormData(form, button) });
  const { download, said } = await response.json();
  $("#trouble").hidden = true;
  $("#exported").textContent = said.length ? `Exported, with these remarks:\n${said.join("\n")}` : "Exported.";
  Object.assign(document.createElement("a"), { href: download, download: "" }).click();
}

// What a click or a key does to the thing that it is for.

function use(element) {
  if (!element) return undefined;
  if (element.name === "items") return toggle(element.value);
  if (element.dataset.go) return go(element);
  if (element.id === "undo") return undo();
  if (element.dataset.comment) {
    return changeMarking((form) => {
      const field = form.elements.comment;
      if (field.value.includes(element.dataset.comment)) return;
      field.value = `${field.value} ${element.dataset.comment}`.trim();
    });
  }
  return element.click();
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("[name=items], [data-go], [data-comment], #undo");
  if (!target) return;
  event.preventDefault();
  target.blur();
  const key = target.name === "items" && `[name=items][value="${target.value}"]`;
  inTurn(() => use(key ? $(key) : target));
});

document.addEventListener("keydown", (event) => {
  const target = event.target;
  if (target.matches(TYPED)) {
    const isDone = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (event.key === "Escape" || (isDone && target.form === $("#marking"))) {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  if ((event.ctrlKey || event.metaKey || event.altKey) && !isUndo) return;
  if (event.key === "Enter" && target.matches("a, button, summary")) return;
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  const letter = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const key = isUndo ? "u" : digit ? `${event.shiftKey ? "Shift+" : ""}${digit}` : letter;
  const selector = `[data-key="${CSS.escape(key)}"]`;
  if (!$(selector)) return;
  event.preventDefault();
  if (event.repeat && !key.startsWith("Arrow")) return;
  if ($(selector).matches(TYPED)) $(selector).focus();
  else inTurn(() => use($(selector)));
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "marker") localStorage.setItem("marker", target.value);
  else if (target.id === "hide-names") hideNames(target.checked);
  else if (!target.matches(TYPED) || !target.form) return;
  else if (target.value === target.defaultValue) localStorage.removeItem(draftKey(target));
  else localStorage.setItem(draftKey(target), target.value);
});

document.addEventListener("focusout", ({ target }) => {
  const isMarking = target.matches(TYPED) && target.form === $("#marking") && target.form;
  if (isMarking) inTurn(() => !$("#marking").contains(document.activeElement) && changeMarking(() => {}));
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const [form, button] = [event.target, event.submitter];
  document.activeElement.blur();
  inTurn(async () => {
    if ("upload" in form.dataset) return upload(form, button);
    await save(form, { remove: button?.name === "remove" });
    return show(location.href, true);
  });
});

addEventListener("beforeunload", (event) => {
  if ($("#saved").textContent === "Saving…") event.preventDefault();
});

function hideNames(isHidden) {
  $("#hide-names").checked = isHidden;
  document.body.classList.toggle("hide-names", isHidden);
  localStorage.setItem("hide-names", isHidden ? "yes" : "");
}

hideNames(Boolean(localStorage.getItem("hide-names")));
$("#marker").value = localStorage.getItem("marker") ?? $("#marker").value;
document.addEventListener("DOMContentLoaded", restoreDrafts);
