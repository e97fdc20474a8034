// Requests to the desk, and what goes wrong with them.

export const $ = (selector) => document.querySelector(selector);
export const BASE = $("#bar").dataset.base;
export const markerName = () => $("#marker").value.trim().split(/\s+/).join(" ");
export const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

const PATIENCE = 40_000; // milliseconds. A save may wait for a run of `grader grade`

/** `status` is 0 where the desk gave no answer, and 409 where someone else came first. */
export class Failure extends Error {
  constructor(message, status, theirs = null) {
    super(message);
    Object.assign(this, { status, theirs });
  }
}

/** The reply's text and its address. */
export async function ask(address, options = {}) {
  let response, text;
  try {
    response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE), ...options });
    text = await response.text();
  } catch {
    throw new Failure("The desk does not answer.", 0);
  }
  if (response.ok) return { text, url: response.url };
  if (response.status === 409) {
    const { message, theirs } = JSON.parse(text);
    throw new Failure(message, 409, theirs);
  }
  throw new Failure(text, response.status);
}

export async function post(address, content, options = {}) {
  const body = JSON.stringify({ by: markerName(), ...content });
  const headers = { "Content-Type": "application/json" };
  return (await ask(address, { method: "POST", headers, body, ...options })).text;
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function warn(text) {
  $("#trouble").textContent = text;
  $("#trouble").hidden = !text;
}

let underWay = 0;

/** The page says that it is busy until the work is done. */
export async function busyWith(work) {
  underWay += 1;
  document.body.ariaBusy = "true";
  try {
    return await work;
  } finally {
    underWay -= 1;
    document.body.ariaBusy = String(underWay > 0);
  }
}

/** What this browser keeps for this gradebook. It outlasts a restart of the desk. */
export const kept = {
  prefix: `desk ${$("#bar").dataset.book} `,
  read(key) {
    return JSON.parse(localStorage.getItem(this.prefix + key));
  },
  write(key, value) {
    try {
      localStorage.setItem(this.prefix + key, JSON.stringify(value));
    } catch {
      warn("This browser refuses to store drafts. Leave this page only when it says Saved.");
    }
  },
  remove(key) {
    localStorage.removeItem(this.prefix + key);
  },
  keys(start) {
    const own = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix + start));
    return own.map((key) => key.slice(this.prefix.length));
  },
};
