// What the state means in this workspace: its languages, days and topic.

import { versions, workspace } from "./answers.js";
import { dayOf, isoDay } from "./days.js";
import { settle, state } from "./state.js";

export const PAGE = 30;

export const languages = () => Object.keys(workspace?.languages ?? {});
export const languagesOn = () => languages().filter((lang) => !state.off.includes(lang));
/** A language that came after the model can be listed, but not searched. */
export const searchable = () => languagesOn().filter((lang) => workspace.languages[lang].aligned);

const daysOf = new WeakMap();

/** Every day that has a document, in order. */
export function datedDays() {
  if (!daysOf.has(workspace)) {
    const all = new Set(Object.values(workspace.days).flatMap((column) => column.days));
    daysOf.set(workspace, Int32Array.from(all).filter(Boolean).sort());
  }
  return daysOf.get(workspace);
}

/** `since` and `until`, either of which may be null. */
export function dates() {
  if (!state.latest) return { since: state.since, until: state.until };
  // One article with a slip in its year must not pass for the newest.
  const last = datedDays().findLast((day) => day <= dayOf(Date.now()) + 1) ?? datedDays().at(-1);
  return { since: isoDay(Math.max(last - state.latest + 1, 1)), until: isoDay(last) };
}

export const filters = () => ({ to: languagesOn(), ...dates() });
export const pageOf = (number) => ({ reader: state.me, k: PAGE, offset: (number - 1) * PAGE });
export const listed = (number = state.page) => ({ ...filters(), topic: state.topic, ...pageOf(number) });

/** Fill in what the address leaves open, so that it means the same to a colleague, and drop what cannot be. */
export function completeState() {
  const known = (lang) => languages().includes(lang);
  const spoken = navigator.languages.flatMap((tag) => [tag.toLowerCase(), tag.split("-")[0]]);
  const isDated = datedDays().length > 0;
  const usualTab = workspace.has_stories && isDated ? "stories" : workspace.topics.length ? "topics" : "documents";
  settle({
    tab: state.tab ?? (state.q ? "documents" : usualTab),
    me: [state.me, localStorage.me, ...spoken].find(known) ?? workspace.usual_language,
    off: languagesOn().length ? state.off.filter(known) : [],
    qlang: workspace.languages[state.qlang]?.aligned ? state.qlang : null,
    topic: state.topic < workspace.topics.length ? state.topic : null,
    page: state.page,
    obey: state.tab === "pairs" ? (state.obey ?? versions.marked) : null,
    ...(state.since && state.until && state.since > state.until && { since: state.until, until: state.since }),
    ...(!isDated && { since: null, until: null, latest: null }),
  });
}
