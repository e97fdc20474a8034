// A lesson's blocks of Python can be run, and changed. A change lasts until the page is left.
import { element, engine } from "./common.js";
import { Editor } from "./editor.js";

export function openLesson() {
  const blocks = [...document.querySelectorAll("main.reading pre:has(> .language-python)")].map((pre) => ({ pre, code: pre.textContent }));
  blocks.forEach((block, index) => {
    const output = element("pre", { className: "output", role: "status", hidden: true });
    const show = (text) => Object.assign(output, { textContent: text || "It ran, and showed nothing.", hidden: false });

    function run() {
      show(engine().isReady ? "Running…" : "Python is starting…");
      engine().run(blocks.slice(0, index + 1).map((one) => one.code), show).catch((error) => show(error.message));
    }

    function edit({ target }) {
      const place = element("div", { className: "code" });
      block.pre.replaceWith(place);
      new Editor(place, block.code.trimEnd(), (text) => (block.code = text), "The example, in Python").focus();
      target.remove();
    }

    const buttons = [element("button", { className: "main run", onclick: run }, "Run"), element("button", { onclick: edit }, "Change it")];
    block.pre.after(element("p", { className: "line" }, ...buttons), output);
  });
}
