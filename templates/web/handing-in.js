// On a course's server: handing in what the editor holds, and showing its feedback.
import { $, element, parsed, warn } from "./common.js";
import { revealResults, showStatus, task } from "./task.js";

const HOME = "../../../"; // from assignments/NAME/site/
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

function say(className, ...content) {
  Object.assign($("#receipt"), { className, hidden: false }).replaceChildren(...content);
}

async function sent(name, code) {
  const body = new FormData();
  body.append("files", new File([code], `${name}.py`));
  body.append("for", name);
  body.append("assignment", decodeURIComponent(location.pathname.split("/").at(-3)));
  const response = await fetch(`${HOME}hand-in`, { method: "POST", body }).catch(() => null);
  if (response?.ok) return response.json();
  const isOurs = response?.headers.get("Content-Type")?.startsWith("text/plain");
  throw new Error(isOurs ? await response.text() : "The server did not answer, so you have no receipt. Hand it in again.");
}

/** The page of the attempt, once it has its feedback. Null if the student has moved on. */
async function judged(address, isOnShow) {
  while (isOnShow()) {
    const response = await fetch(address, { headers: { Accept: "text/html" } }).catch(() => null);
    const page = response?.ok && parsed(await response.text());
    if (page && !page.querySelector("#place")) return page;
    if (page && isOnShow()) showStatus(page.querySelector("#place").textContent);
    await pause(Number(response?.headers.get("Refresh")) || 5);
  }
  return null;
}

export async function handIn() {
  const own = task;
  const code = own.editor.text;
  const latest = (own.latest = Symbol());
  const isOnShow = () => task === own && own.latest === latest;
  $("#stop").hidden = true;
  $("#feedback").ariaBusy = "false";
  revealResults();
  say("note", "Handing in…");
  let progress;
  try {
    progress = await sent(own.name, code);
  } catch (error) {
    if (task === own) say("tip", element("b", {}, "Not handed in. "), error.message);
    else warn(`${own.name} was not handed in. ${error.message}`, { lasts: true });
    return;
  }
  const address = `${HOME}attempts/${progress.attempt}`;
  if (task === own) say("note", element("a", { href: address }, "Handed in."), ` ${progress.receipt}`);
  const page = await judged(address, isOnShow);
  if (!(page && isOnShow())) return;
  const total = page.querySelector(".total").textContent.split(/\s+/).join(" ");
  const remarks = page.querySelectorAll("header .note");
  $("#feedback").replaceChildren(...remarks, ...page.querySelector("main").children);
  $("#advice").hidden = $("#printed").hidden = $("#public").hidden = $("#success").hidden = true;
  Object.assign(own, { checked: code, verdict: `Handed in: ${total}` });
  showStatus(code === own.editor.text ? own.verdict : "Changed since you handed in.");
}
