// The token: from the address that `serve` prints, from another tab of this page, or from the user.

import { $ } from "./dom.js";

const tokenIn = (text) => (URL.canParse(text) && new URL(text).searchParams.get("token")) || text.trim();

/** A header can hold only ASCII, and so can a token. Anything else is simply a wrong one. */
const keep = (given) => (sessionStorage.token = /^[!-~]+$/.test(given) ? given : "wrong");

// It leaves the address bar, so that no copied link carries it.
const address = new URL(location.href);
if (address.searchParams.has("token")) {
  keep(address.searchParams.get("token"));
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

export const token = () => sessionStorage.token;

const dialog = $("#unlock");
const tabs = new BroadcastChannel("token");
const refused = new Set();
let unlocking = null;

tabs.onmessage = ({ data: offered }) => {
  if (!offered) return void (token() && !unlocking && tabs.postMessage(token()));
  if (unlocking && !refused.has(offered)) dialog.close(offered);
};

/** Resolves when there is another token to try than the one that was `sent`. */
export function anotherToken(sent) {
  if (sent !== token()) return Promise.resolve();
  refused.add(sent);
  return (unlocking ??= new Promise((resolve) => {
    dialog.returnValue = "";
    dialog.showModal();
    dialog.onclose = () => {
      const typed = $("#token").value;
      keep(dialog.returnValue || tokenIn(typed));
      if (typed) $("label", dialog).textContent = "That token was not accepted. Is your keyboard set to Latin letters?";
      $("#token").value = "";
      unlocking = null;
      resolve();
    };
    tabs.postMessage(null);
  }));
}
