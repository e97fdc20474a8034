import { EditorView, basicSetup } from "./editor/codemirror.js";
import { acceptCompletion } from "./editor/codemirror-autocomplete.js";
import { indentWithTab, insertNewlineAndIndent, isolateHistory } from "./editor/codemirror-commands.js";
import { python } from "./editor/codemirror-lang-python.js";
import { indentUnit, syntaxHighlighting } from "./editor/codemirror-language.js";
import { lintGutter, setDiagnostics } from "./editor/codemirror-lint.js";
import { Prec } from "./editor/codemirror-state.js";
import { keymap } from "./editor/codemirror-view.js";
import { classHighlighter } from "./editor/lezer-highlight.js";

export class Editor {
  #view;

  constructor(parent, text, onChange, label = "Your answer, in Python") {
    const extensions = [
      // The page has these keys, so the editor must not also break the line.
      Prec.highest(keymap.of(["Mod-Enter", "Shift-Enter"].map((key) => ({ key, run: () => true })))),
      // A word that is offered is taken with Tab. Enter always begins a line.
      Prec.highest(keymap.of([{ key: "Enter", run: insertNewlineAndIndent }, { key: "Tab", run: acceptCompletion }])),
      basicSetup,
      python(),
      indentUnit.of("    "),
      keymap.of([indentWithTab]),
      syntaxHighlighting(classHighlighter),
      lintGutter(),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && onChange(this.text)),
    ];
    this.#view = new EditorView({ parent, doc: text, extensions });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** It can be undone, like any other change. */
  set text(insert) {
    if (insert === this.text) return;
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  focus() {
    this.#view.focus();
  }

  mark(flags) {
    const { state } = this.#view;
    const diagnostics = flags
      .filter((flag) => flag.line >= 1 && flag.line <= state.doc.lines)
      .map(({ line, message, is_error }) => {
        const { from, to, text } = state.doc.line(line);
        const indent = text.length - text.trimStart().length;
        return { from: from + indent, to, message, severity: is_error ? "error" : "warning" };
      });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }

  close() {
    this.#view.destroy();
  }
}
