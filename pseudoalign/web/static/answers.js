// What the server has said, all of one state of the workspace. Drawing reads it here, and never waits.

import { Unreachable, call } from "./api.js";
import { redraw } from "./state.js";

const WATCH_EVERY = 2000;
const FOLLOWING = {
  marks: ["pairs", "compare"],
  moves: ["pairs", "compare", "stories", "story", "search", "documents", "document"],
};

/** The overview, once it has come. */
export let workspace = null;
export let versions = {};
/** Why the page cannot follow the workspace just now, if it cannot. */
export let trouble = null;

const entries = new Map();
let catching = Promise.resolve();

/** The answer, an Error, or undefined while it is on its way. When it comes, the page is drawn again. */
export function ask(name, parameters = {}) {
  const id = JSON.stringify([name, parameters]);
  if (!entries.has(id)) entries.set(id, load({ name, parameters }));
  return Object.assign(entries.get(id), { wanted: true }).answer;
}

/** An answer that can be used, or else undefined. */
export const got = (answer) => (answer instanceof Error ? undefined : answer);

/** After each drawing: drop what it did not ask for. */
export function forgetUnwanted() {
  for (const [id, entry] of entries) {
    if (!entry.wanted) entry.loading.abort();
    if (!entry.wanted) entries.delete(id);
    entry.wanted = false;
  }
}

const attempt = ({ name, parameters }, signal) => call(name, parameters, signal).catch((error) => ({ answer: error }));

function load(entry) {
  entry.loading?.abort();
  const { signal } = (entry.loading = new AbortController());
  attempt(entry, signal).then(({ answer, version = versions.version }) => {
    if (signal.aborted) return;
    if (version !== versions.version) return void catchUp();
    store(entry, answer);
    redraw();
  });
  return entry;
}

/** An answer that says the same stays the same object, so that nothing is drawn again for it. */
function store(entry, answer) {
  entry.loading.abort();
  if (answer instanceof Error || JSON.stringify(answer) !== JSON.stringify(entry.answer)) entry.answer = answer;
}

/** Resolves, to whether it went well, once all that the page shows is as new as the workspace was at this call. */
export function catchUp() {
  return (catching = catching.then(async () => {
    const before = trouble?.message;
    trouble = await renew().then(
      () => null,
      (error) => error,
    );
    if (trouble?.message !== before) redraw();
    return !trouble;
  }));
}

/** Everything that has changed is fetched first, and then replaced in one step. */
async function renew() {
  const { answer: now } = await call("versions");
  const isNew = now.version !== versions.version;
  const isOutdated = ({ name, answer }) =>
    isNew ||
    answer instanceof Unreachable ||
    Object.entries(FOLLOWING).some(([what, calls]) => now[what] !== versions[what] && calls.includes(name));
  const outdated = [...entries.values()].filter(isOutdated);
  if (!isNew && !outdated.length) return void (versions = now);

  const overview = isNew ? call("overview") : { answer: workspace };
  const fetched = await Promise.all([overview, ...outdated.map((entry) => attempt(entry))]);
  if (fetched.some(({ version = now.version }) => version !== now.version)) return renew();
  const askedMeanwhile = [...entries.values()].filter((entry) => isOutdated(entry) && !outdated.includes(entry));
  [workspace, versions] = [fetched.shift().answer, now];
  outdated.forEach((entry, at) => store(entry, fetched[at].answer));
  for (const entry of askedMeanwhile) load(isNew ? Object.assign(entry, { answer: undefined }) : entry);
  redraw();
}

export async function watch() {
  document.onvisibilitychange = () => document.hidden || catchUp();
  for (;;) {
    if (!document.hidden || !workspace) await catchUp();
    await new Promise((resolve) => setTimeout(resolve, WATCH_EVERY));
  }
}
