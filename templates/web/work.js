// The whole of a student's work, as a zip to hand in or to take to another device.
import { $, element, saveAs, warn } from "./common.js";
import { FORMER, keep, setAside, standingOf } from "./progress.js";
import * as storage from "./storage.js";

const MAX_FILE = 2_000_000;
const bare = (code) => code.split(/\s+/).join(" ").trim();
const lines = (code) => `${code.trimEnd().split("\n").length} lines`;

export async function download() {
  const { zipSync, strToU8 } = await import("./editor/fflate.js");
  const files = [...storage.all("code")].map(([name, code]) => [`${name}.py`, strToU8(code)]);
  if (!files.length) return warn("You have written nothing yet.");
  return saveAs(new Blob([zipSync(Object.fromEntries(files))], { type: "application/zip" }), "my-work.zip");
}

function textOf(name, content) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(content).replaceAll("\r\n", "\n");
  } catch {
    throw new Error(`${name} is not saved as UTF-8`);
  }
}

/** Each exercise that these files have code for, with that code and its file's name. */
async function codeIn(files, exercises) {
  const { unzipSync } = await import("./editor/fflate.js");
  const exerciseOf = (path) => {
    const stem = /^(.*?)(?: ?\(\d+\))?\.py$/.exec(path.split("/").at(-1))?.[1];
    return exercises.find((name) => name === stem || name === FORMER[stem]);
  };
  const filter = ({ name, originalSize }) => exerciseOf(name) && originalSize < MAX_FILE;
  const found = [];
  for (const file of files) {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const contents = /\.zip$/i.test(file.name) ? unzipSync(bytes, { filter }) : { [file.name]: bytes };
    for (const [name, content] of Object.entries(contents)) {
      if (filter({ name, originalSize: content.length })) found.push([exerciseOf(name), textOf(name, content), name]);
    }
  }
  return found;
}

/** Those of the clashes that the student chooses to replace. */
async function chosenAmong(clashes, titles) {
  const rows = clashes.map(([name, code]) => {
    const own = `${lines(storage.read("code", name))}${standingOf(name) === "done" ? " that pass every check" : ""}`;
    const box = element("input", { type: "checkbox", value: name, checked: true });
    return element("li", {}, element("label", {}, box, " ", element("b", {}, titles[name]), `: your ${own} would give way to ${lines(code)}.`));
  });
  const dialog = $("#replacing");
  dialog.querySelector("ul").replaceChildren(...rows);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue ? [...dialog.querySelectorAll(":checked")].map((box) => box.value) : [];
}

export async function load(files) {
  const { exercises, titles, blanks } = await (await fetch("site.json")).json();
  const found = await codeIn(files, exercises);
  if (!found.length) throw new Error(`it has no file with an exercise's name, such as ${exercises[0]}.py`);
  const isBlank = (name, code) => ["", ...blanks[name]].some((blank) => bare(blank) === bare(code));
  const every = found.filter(([name, code]) => !isBlank(name, code));
  const written = [...new Map(every.map((one) => [one[0], one])).values()];
  for (const [name, code, path] of written) {
    const rival = every.find((other) => other[0] === name && other[1] !== code);
    if (rival) throw new Error(`${rival[2]} and ${path} are both for ${titles[name]}, and differ. Load one of them`);
  }
  if (!written.length) throw new Error("it holds only the starting code. Your work here is unchanged");
  const clashes = written.filter(([name, code]) => {
    const own = storage.read("code", name) ?? "";
    return own !== code && !isBlank(name, own);
  });
  const chosen = clashes.length ? await chosenAmong(clashes, titles) : [];
  const taken = written.filter((one) => !clashes.includes(one) || chosen.includes(one[0]));
  warn("");
  for (const [name, code] of taken) {
    if (chosen.includes(name)) setAside(name);
    keep(name, code, "unchecked");
  }
  $("#saved").textContent = `Loaded ${taken.length} of ${written.length}`;
}
