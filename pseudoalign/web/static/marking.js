// The bar under the reader: Right, Wrong, whether that is saved, and Next.

import { $ } from "./dom.js";
import { changedByAnother, mark, markOf, pairId } from "./edits.js";
import { anothersMark } from "./notices.js";
import { hasNext, isReviewing, openNext } from "./pairs.js";
import { once } from "./parts.js";
import { keyOf, settle } from "./state.js";

const BUTTONS = new Map([
  [$("#right"), true],
  [$("#wrong"), false],
  [$("#unmark"), null],
]);
const STATUS = { saving: "Saving…", saved: "Saved", failed: "Not saved" };

/** The buttons are live only for the `comparison` that is on the screen. It is undefined while one is on its way. */
export function drawMarking(comparison) {
  const { a, b } = comparison ?? {};
  const id = comparison && pairId(keyOf(a), keyOf(b));
  const { right, status } = comparison ? markOf(id, comparison.right) : { right: null };
  const isAnothers = comparison && status !== "failed" && changedByAnother(id, comparison.right);
  for (const [button, value] of BUTTONS) {
    button.disabled = !comparison;
    if (value !== null) button.ariaPressed = value === right;
    // Pressing what is pressed changes nothing, so a double click is one mark.
    button.onclick = () => {
      settle({ b: keyOf(b) });
      if (value !== right || status === "failed") mark(a, b, value);
    };
  }
  $("#unmark").hidden = right === null;
  const saved = status === "saved" && right === null ? "Taken back" : STATUS[status];
  $("#saved").textContent = isAnothers ? anothersMark(right) : (saved ?? "");
  $("#saved").className = isAnothers || status === "failed" ? "failure" : "";
  $("#next").hidden = !isReviewing();
  $("#next").disabled = !isReviewing() || !hasNext();
}

$("#next").onclick = once(openNext);
