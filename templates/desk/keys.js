// A key presses the thing that has it as `data-key`.
import { $, warn } from "./server.js";
import { TYPED, sending } from "./forms.js";

function keyOf(event) {
  if ((event.ctrlKey || event.metaKey) && event.key === "z") return "u";
  if (event.ctrlKey || event.metaKey || event.altKey) return "";
  // Without NumLock, the keypad's keys are arrows.
  const digit = event.code.startsWith("Numpad") ? /^\d$/.exec(event.key)?.[0] : /^Digit(\d)$/.exec(event.code)?.[1];
  if (digit) return event.shiftKey ? `Shift+${digit}` : digit;
  return event.key.length === 1 ? event.key.toLowerCase() : event.key;
}

function inField(event) {
  const field = event.target;
  const isDone = event.key === "Enter" && !event.shiftKey && !event.isComposing;
  if (event.key === "Escape" || (isDone && !field.form)) {
    event.preventDefault();
    field.blur();
    if (field.closest(".rubric-row")) field.form.reset();
  }
}

export function onKey(event) {
  if (event.target.matches(TYPED)) return inField(event);
  const hasOwnUse = event.target.matches("select") || (event.key === "Enter" && event.target.matches("a, button, summary"));
  const target = $(`[data-key="${CSS.escape(keyOf(event))}"]`);
  // Until the rubric is drawn again, a key might mean another item, or none.
  if (sending.size && $("main.marking") && !hasOwnUse && !target?.matches(TYPED) && (target || /^\d$/.test(keyOf(event)))) {
    event.preventDefault();
    return warn("That key did nothing, since the rubric is being saved. Press it again.");
  }
  if (hasOwnUse || !target || $("#confirm").open) return undefined;
  event.preventDefault();
  if (event.repeat && !event.key.startsWith("Arrow")) return undefined;
  if (!target.matches(TYPED)) return target.click();
  target.focus();
  return target.id === "comment" && target.setSelectionRange(target.value.length, target.value.length);
}
