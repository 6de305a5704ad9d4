// One call to the server.

import { anotherToken, token } from "./token.js";

export class Unreachable extends Error {
  message = "The server does not answer.";
}

/** Gives the answer and the workspace's version. Parameters go in the body, so that a whole article can be a query. */
export async function call(name, parameters = {}, signal = null) {
  const sent = token();
  const headers = { "Content-Type": "application/json", ...(sent && { Authorization: `Bearer ${sent}` }) };
  let response, answer;
  try {
    response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(parameters), headers, signal });
    answer = await response.json();
  } catch {
    throw new Unreachable();
  }
  if (response.status === 401) return anotherToken(sent).then(() => call(name, parameters, signal));
  if (!response.ok) throw Object.assign(new Error(), answer.error);
  return { answer, version: response.headers.get("X-Workspace-Version") };
}
