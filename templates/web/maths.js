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

/** A line of plain text, with the braces that keep its meaning once it is edited as LaTeX. */
function asLatex(line) {
  if (/[\\{]/.test(line)) return line;
  return line
    .replaceAll("**", "^")
    .replace(/_(\w+)/g, (_, subscript) => `_{${subscript.replaceAll("_", "")}}`)
    .replace(/\^(-?\d+(?:\.\d+)?|-?[A-Za-z]+|\((?:[^()]|\([^()]*\))*\))/g, "^{$1}")
    .replaceAll(" ", "\\,");
}

/** By itself, a field takes the keys only after a pause, during which they would go to the last one. */
function enter(field) {
  field?.focus();
  field?.shadowRoot.querySelector("[part=keyboard-sink]").focus();
}

// The first layer of the keyboard that a phone shows.
const KEYS = [
  "7 8 9 [/] ( ) \\lbrack \\rbrack \\vert #@^{#?}",
  "4 5 6 \\cdot = \\le \\ge < > #@_{#?}",
  "1 2 3 - \\operatorname{Var} \\operatorname{Cov} \\sum_{#?}^{#?} \\sqrt{#?} \\hat{#?} #@^{\\top}",
  "0 . , + E P [left] [right] [backspace] [return]",
].map((row) => row.split(" "));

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
      list.replaceChildren(...(lines ? [] : [element("li", { className: "soft" }, "This answer is written in Python.")]));
      for (const line of lines?.length === 0 ? [""] : (lines ?? [])) this.#addLine(list, null, line);
    }
    return undefined;
  }

  #addLine(list, before, latex) {
    const field = element("math-field");
    const row = element("li", {}, field);
    list.insertBefore(row, before);
    Object.assign(field, { inlineShortcuts: SHORTCUTS, mathModeSpace: "\\,", menuItems: [], smartSuperscript: false, value: asLatex(latex) });
    field.ariaLabel = `A line of ${list.dataset.answer}`;
    row.latex = latex; // a line that is not touched stays as it was typed
    field.addEventListener("input", () => {
      row.latex = field.getValue("latex-without-placeholders").trim();
      this.#save(list);
    });
    field.addEventListener("keydown", (event) => this.#onKey(event, list, row), { capture: true });
    field.addEventListener("click", () => enter(field));
    field.addEventListener("move-out", ({ detail: { direction } }) => {
      const next = { upward: row.previousElementSibling, downward: row.nextElementSibling }[direction];
      enter(next?.firstChild);
    });
    // The keyboard that a phone shows has no keys to listen to.
    field.addEventListener("beforeinput", ({ inputType }) => inputType === "insertLineBreak" && this.#breakLine(list, row));
    return field;
  }

  #breakLine(list, row) {
    enter(this.#addLine(list, row.nextSibling, ""));
  }

  #onKey(event, list, row) {
    const isCheck = event.key === "Enter" && (event.ctrlKey || event.metaKey || event.shiftKey);
    const isRemoval = event.key === "Backspace" && !row.firstChild.value && row.previousElementSibling;
    if (!isCheck && !isRemoval && event.key !== "|") return;
    event.preventDefault();
    event.stopPropagation();
    if (isCheck) $("#check").click();
    else if (isRemoval) {
      enter(row.previousElementSibling.firstChild);
      row.remove();
    } else row.firstChild.insert("\\vert"); // MathLive would pair it, which is wrong for E[Y | X]
  }

  #save(list) {
    const lines = [...list.children].map((row) => row.latex);
    this.#written = withLines(this.#editor.text, list.dataset.answer, lines);
    this.#editor.text = this.#written;
  }
}
