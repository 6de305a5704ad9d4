// The page's one state. It lives in the address, after the #, so that no query reaches a proxy's log.

const text = (given) => given || null;
const flag = (given) => given === "1";
const whole = (given) => (/^\d{1,15}$/.test(given) ? Number(given) : null);
const counting = (given) => whole(given) || 1;
const oneOf = (choices, usual) => (given) => (choices.includes(given) ? given : usual);
const day = (given) =>
  /^(?!0000)\d{4}-/.test(given) && new Date(given).toJSON()?.slice(0, 10) === given ? given : null;
const key = (given) => (/^[^:]+:./s.test(given) ? given : null);

/** What a list shows, and how each is read. Anything malformed counts as not given. */
const OF_LISTS = {
  tab: oneOf(["stories", "documents", "topics", "pairs"], null),
  q: text,
  qlang: text, // The query's language, if it is not to be detected.
  own: flag, // Search the query's own language too.
  off: (given) => (given ? given.split(",") : []),
  since: day,
  until: day,
  latest: (given) => Math.min(whole(given), 3660) || null, // So many days, up to the newest.
  topic: whole,
  missing: flag,
  show: oneOf(["surest", "marked"], "doubtful"),
  mine: flag,
};
const FIELDS = {
  ...OF_LISTS,
  me: text,
  page: counting,
  obey: whole, // How many marks there were when the list of pairs was opened. Later ones take no pair out of it.
  colour: oneOf(["language"], "topic"),
  story: whole,
  part: counting, // The page of the story's articles.
  a: key,
  b: key,
};

function parse(address) {
  const given = new URLSearchParams(address.slice(1));
  return Object.fromEntries(Object.entries(FIELDS).map(([name, read]) => [name, read(given.get(name))]));
}

export let state = parse(location.hash);
let draw = () => {};

/** The address of this state after some changes. Another list starts at its first page. */
export function address(changes = {}) {
  const restarts = Object.keys(changes).some((name) => name in OF_LISTS);
  const next = {
    ...state,
    ...(restarts && { page: 1, obey: null }),
    ...("story" in changes && { part: 1 }),
    ...changes,
  };
  const written = new URLSearchParams();
  for (const [name, read] of Object.entries(FIELDS)) {
    const value = next[name];
    if (value !== null && String(value) !== String(read(null))) written.set(name, value === true ? 1 : value);
  }
  return `#${written}`;
}

/** Change the state without drawing, and without a step for Back. */
export function settle(changes) {
  if (address(changes) !== location.hash) history.replaceState(null, "", address(changes));
  state = parse(location.hash);
}

/** With `amends`, it is part of the last step, and Back takes both back. */
export function go(changes, amends = false) {
  if (address(changes) !== location.hash) history[amends ? "replaceState" : "pushState"](null, "", address(changes));
  arrive();
}

function arrive() {
  state = parse(location.hash);
  draw();
}

export function drawWith(drawing) {
  draw = drawing;
  addEventListener("popstate", arrive); // Back, Forward, and every link.
}

/** For when something other than the state has changed, such as an answer from the server. */
export const redraw = () => draw();

/** A document as the state names it, and as the API does. */
export const keyOf = (doc) => `${doc.lang}:${doc.id}`;
export function named(key, suffix = "") {
  const colon = key.indexOf(":");
  return { [`lang${suffix}`]: key.slice(0, colon), [`id${suffix}`]: key.slice(colon + 1) };
}
