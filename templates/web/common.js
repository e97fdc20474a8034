// What the site's scripts share.
import { Engine } from "./engine.js";

export const $ = (selector) => document.querySelector(selector);
export const isServed = "served" in $("#bar").dataset; // by a course's server, which takes work
export const parsed = (html) => new DOMParser().parseFromString(html, "text/html");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A notice lasts until the next page, unless what it says stays true. */
export function warn(text, { lasts = false } = {}) {
  $("#trouble").textContent = text;
  $("#trouble").hidden = !text;
  $("#trouble").classList.toggle("lasts", lasts);
}

export function saveAs(blob, download) {
  element("a", { href: URL.createObjectURL(blob), download }).click();
}

const FIRST_CHECK = 1500; // milliseconds in which a check that was waiting has the machine to itself
let started;

/** It is started when it is first asked for. */
export function engine() {
  if (started) return started;
  started = new Engine();
  // Only now, so that the large files come from the browser's cache and are not fetched twice.
  started.addEventListener("ready", async () => {
    if (isServed) return;
    await new Promise((resolve) => setTimeout(resolve, FIRST_CHECK));
    await navigator.serviceWorker?.register("offline.js");
    await navigator.serviceWorker?.ready;
    if (navigator.serviceWorker) document.body.dataset.offline = "ready";
  });
  return started;
}
