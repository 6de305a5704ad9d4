// Calls to the server, with the token if it asks for one.

import { $ } from "./dom.js";

// The address that `serve` prints holds the token. It leaves the address bar, so that no copied link carries it.
const address = new URL(location.href);
if (address.searchParams.has("token")) {
  sessionStorage.token = address.searchParams.get("token");
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

let unlocking = null;
let version = null;

function askForToken() {
  unlocking ??= new Promise((resolve) => {
    $("#unlock").showModal();
    $("#unlock").onclose = () => {
      sessionStorage.token = $("#token").value;
      $("#token").value = "";
      $("#unlock label").textContent = "That token was not accepted. Try again.";
      unlocking = null;
      resolve();
    };
  });
  return unlocking;
}

/** Parameters go in a JSON body, so that a whole article can be a query. */
export async function call(name, parameters, signal) {
  const headers = { "Content-Type": "application/json" };
  if (sessionStorage.token) headers.Authorization = `Bearer ${sessionStorage.token}`;
  const request = parameters ? { method: "POST", body: JSON.stringify(parameters) } : {};
  const response = await fetch(`api/${name}`, { ...request, headers, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is `pseudoalign serve` still running?");
  });
  if (response.status === 401) return askForToken().then(() => call(name, parameters, signal));
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  // The map is loaded once, so it cannot follow a workspace that another command has changed.
  version ??= response.headers.get("X-Workspace-Version");
  if (version !== response.headers.get("X-Workspace-Version")) $("#stale").hidden = false;
  return answer;
}

/** Runs tasks of which only the newest matters: starting one aborts the one before. */
export function newestOnly(element, fail) {
  let running = null;
  return async (task) => {
    running?.abort();
    const { signal } = (running = new AbortController());
    element.ariaBusy = true;
    try {
      await task((name, parameters) => call(name, parameters, signal));
    } catch (error) {
      if (!signal.aborted) fail(error.message);
    }
    if (!signal.aborted) element.ariaBusy = false;
  };
}
