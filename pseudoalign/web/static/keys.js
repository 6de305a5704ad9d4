// The keyboard.

import { $ } from "./dom.js";
import { openNext } from "./pairs.js";
import { go, state } from "./state.js";

const ACTIONS = {
  r: () => $("#right").click(),
  w: () => $("#wrong").click(),
  u: () => $("#unmark").click(),
  n() {
    document.activeElement.blur(); // Or the pair that was clicked first would keep its ring.
    openNext();
  },
  "/": () => $("#query").select(),
  escape: () => go(state.a ? { a: null, b: null } : { story: null }),
};

export function listenToKeys() {
  document.onkeydown = (event) => {
    const isTyping = event.target.matches("input:not([type=checkbox]), select, dialog *");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    // On a Tamil or Russian keyboard, a key counts as the Latin letter in its place.
    const name = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace(/^Key/, "");
    const act = ACTIONS[name.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  };
}
