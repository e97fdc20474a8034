// The maths editor: a field for each line of each typed answer. It reads and writes the Python file.
import { $, element, warn } from "./common.js";
import { linesOf, withLines } from "./typed.js";

const GREEK = "alpha beta gamma delta epsilon eta theta kappa lambda mu pi rho sigma tau phi omega Sigma".split(" ");
const NAMES = [...GREEK, ..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"];
const SHORTCUTS = {
  ...Object.fromEntries([...GREEK, "ln", "log", "exp", "det"].map((name) => [name, `\\${name}`])),
  ...Object.fromEntries(["Var", "Cov", "tr"].map((name) => [name, `\\operatorname{${name}}`])),
  ...Object.fromEntries(["hat", "bar"].flatMap((accent) => NAMES.map((name) => [name + accent, `\\${accent}{${name.length > 1 ? "\\" : ""}${name}}`]))),
  sqrt: "\\sqrt{#?}",
  sum_: "\\sum_{#?}^{#?}",
  "<=": "\\le",
  ">=": "\\ge",
  "!=": "\\ne",
  "*": "\\cdot",
};

/** Whether a line would change its meaning if it were edited as LaTeX, as `x^ab` would. */
function needsPlainField(line) {
  const hasLongScript = /[_^](?![A-Za-z0-9](?![A-Za-z0-9.]))/.test(line);
  return /[%#]|\*\*|[_^][-(]|_[a-z]{2,}\b/.test(line) || (hasLongScript && !/[\\{]/.test(line));
}

/** By itself, a field takes the keys only after a pause, during which they would go to the last one. */
function enter(field) {
  field?.focus();
  field?.shadowRoot?.querySelector("[part=keyboard-sink]").focus();
}

/** As in plain text, the bracket that closes `sqrt(n)` ends the root. */
function leaveRoot(field) {
  const inside = field.position;
  const bracketed = field.getElementInfo(inside)?.latex;
  if (!bracketed?.startsWith("\\left(")) return;
  field.executeCommand("moveAfterParent");
  const isWhole = field.getElementInfo(field.position)?.latex === `\\sqrt{${bracketed}}`;
  if (!isWhole) field.position = inside;
}

// The first layer of the keyboard that a phone shows.
const KEYS = [
  "7 8 9 [/] ( ) \\lbrack \\rbrack \\vert #@^{#?}",
  "4 5 6 \\cdot = \\le \\ge < > #@_{#?}",
  "1 2 3 - \\operatorname{Var} \\operatorname{Cov} \\sum_{#?}^{#?} \\sqrt{#?} \\hat{#?} #@^{\\top}",
  "0 . , + E P [left] [right] [backspace] [return]",
].map((row) => row.split(" "));

// A page that closes does not take the focus from its field, which may hold an unfinished command.
addEventListener("beforeunload", () => document.activeElement?.dispatchEvent(new Event("focusout")));

export class MathsEditor {
  #editor;
  #written = null; // the file as this last showed or wrote it

  /** `editor` is that of the Python file. */
  constructor(editor) {
    this.#editor = editor;
  }

  /** Fields are made again only if the file was changed from elsewhere. */
  async show() {
    try {
      const { MathfieldElement } = await import("./maths/mathlive.min.mjs");
      Object.assign(MathfieldElement, { fontsDirectory: new URL("maths", location).href, soundsDirectory: null });
      mathVirtualKeyboard.layouts = [{ label: "123", rows: KEYS }, "alphabetic", "greek"];
    } catch {
      return warn("The maths editor could not be fetched. You can type your answers under “Python”.");
    }
    if (this.#written === this.#editor.text) return undefined;
    this.#written = this.#editor.text;
    for (const list of document.querySelectorAll("#maths [data-answer]")) {
      const lines = linesOf(this.#written, list.dataset.answer);
      for (const row of list.children) row.isOutdated = true; // its field loses the focus as it goes
      list.replaceChildren(...(lines ? [] : [element("li", { className: "soft" }, "This answer is written in Python.")]));
      for (const line of lines?.length === 0 ? [""] : (lines ?? [])) this.#addLine(list, null, line);
    }
    return undefined;
  }

  #addLine(list, before, text) {
    const isPlain = needsPlainField(text);
    const field = isPlain ? element("input", { value: text, spellcheck: false }) : element("math-field");
    const row = element("li", {}, field);
    list.insertBefore(row, before);
    field.ariaLabel = `A line of ${list.dataset.answer}`;
    row.typed = text; // a line that is not touched stays as it was typed
    field.addEventListener("input", () => this.#take(list, row));
    field.addEventListener("keydown", (event) => this.#onKey(event, list, row), { capture: true });
    field.addEventListener("paste", (event) => this.#onPaste(event, list, row), { capture: true });
    // The keyboard that a phone shows has no keys to listen to.
    field.addEventListener("beforeinput", ({ inputType }) => inputType === "insertLineBreak" && this.#breakLine(list, row));
    if (isPlain) return field;
    const value = /[\\{]/.test(text) ? text : text.replaceAll(" ", "\\,");
    Object.assign(field, { inlineShortcuts: SHORTCUTS, mathModeSpace: "\\,", menuItems: [], smartSuperscript: false, value });
    // MathLive tells of a change by a timer, so "Check" or "Hand in" could come before it.
    field.addEventListener("beforeinput", () => queueMicrotask(() => this.#take(list, row)));
    field.addEventListener("click", () => enter(field));
    field.addEventListener("focusout", () => this.#complete(list, row));
    field.addEventListener("move-out", ({ detail: { direction } }) => {
      const next = { upward: row.previousElementSibling, downward: row.nextElementSibling }[direction];
      enter(next?.firstChild);
    });
    return field;
  }

  #take(list, row) {
    const field = row.firstChild;
    if (row.isOutdated) return;
    row.typed = (field.getValue?.("latex-without-placeholders") ?? field.value).trim();
    this.#save(list);
  }

  /** A command such as `\alpha` is no part of the field's value until it has been ended. */
  #complete(list, row) {
    if (row.firstChild.mode !== "latex") return;
    row.firstChild.executeCommand(["complete", "accept"]);
    this.#take(list, row);
  }

  #onPaste(event, list, row) {
    const lines = event.clipboardData.getData("text/plain").split("\n").map((line) => line.trim()).filter(Boolean);
    if (lines.length < 2 && !(lines.some(needsPlainField) && !row.typed)) return;
    event.preventDefault();
    event.stopPropagation();
    const after = row.nextSibling;
    enter(lines.map((line) => this.#addLine(list, after, line)).at(-1));
    if (!row.typed) row.remove();
    this.#save(list);
  }

  #breakLine(list, row) {
    enter(this.#addLine(list, row.nextSibling, ""));
  }

  #onKey(event, list, row) {
    const isCheck = event.key === "Enter" && (event.ctrlKey || event.metaKey || event.shiftKey);
    const isInCommand = row.firstChild.mode === "latex"; // which is no part of the value yet
    const isBreak = event.key === "Enter" && isInCommand && !isCheck;
    const isRemoval = event.key === "Backspace" && !isInCommand && !row.firstChild.value && row.previousElementSibling;
    // The bracket has gone in by the time of the next key.
    if (row.wasClosed && event.key.length === 1) leaveRoot(row.firstChild);
    if (event.key !== "Shift") row.wasClosed = event.key === ")" && row.firstChild.matches("math-field");
    const isBar = event.key === "|" && row.firstChild.matches("math-field");
    if (!isCheck && !isBreak && !isRemoval && !isBar) return;
    event.preventDefault();
    event.stopPropagation();
    if (isCheck) {
      this.#complete(list, row);
      $("#check").click();
    } else if (isBreak) {
      this.#complete(list, row);
      this.#breakLine(list, row);
    } else if (isRemoval) {
      enter(row.previousElementSibling.firstChild);
      row.remove();
    } else row.firstChild.insert("\\vert"); // MathLive would pair it, which is wrong for E[Y | X]
  }

  #save(list) {
    const lines = [...list.children].map((row) => row.typed);
    this.#written = withLines(this.#editor.text, list.dataset.answer, lines);
    this.#editor.text = this.#written;
  }
}
