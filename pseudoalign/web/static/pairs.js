// The pairs to review, and the way from one to the next.

import { ask, got, workspace } from "./answers.js";
import { PAGE, listed } from "./chosen.js";
import { h } from "./dom.js";
import { editCount, markOf, pairId } from "./edits.js";
import { counted, languageName, number, verdictName } from "./format.js";
import { badge, headline, link, notAligned, note, pager, toggle } from "./parts.js";
import { address, go, keyOf, settle, state } from "./state.js";

const LISTS = { doubtful: "Doubtful", surest: "Surest", marked: "Marked" };

const askPairs = () =>
  ask("pairs", { ...listed(), show: state.show, lang: state.mine ? state.me : null, obey: state.obey });

/** The reader's own language stands first. */
const sides = ({ a, b }) => (b.lang === state.me ? [b, a] : [a, b]);
export const opening = (pair) => ({ a: keyOf(sides(pair)[0]), b: keyOf(sides(pair)[1]) });
const idOf = (pair) => pairId(keyOf(pair.a), keyOf(pair.b));
const isOpen = (pair) => idOf(pair) === pairId(state.a, state.b);
const rightOf = (pair) => markOf(idOf(pair), pair.right).right;
const awaits = (pair) => state.show === "marked" || rightOf(pair) === null;

export function pairsTab() {
  if (!workspace.model) return { answer: workspace, build: () => notAligned("are no pairs") };
  const choice = ([show, text]) => link("a", { show, a: null, b: null }, { ariaCurrent: show === state.show }, text);
  return {
    answer: askPairs(),
    sources: [editCount],
    choices: () => [
      h("span.segments", {}, Object.entries(LISTS).map(choice)),
      toggle("mine", `Only with ${languageName(state.me)}`),
    ],
    build: ({ total, marked, pairs }) => [
      note(counted(total, "pair"), state.show !== "marked" && total > 0 && `, ${number(marked)} marked`),
      pairs.map(pairItem),
      pager("page", pairs.length, total),
    ],
  };
}

function pairItem(pair) {
  const { right, status } = markOf(idOf(pair), pair.right);
  return link(
    "a.item.pair",
    opening(pair),
    { ariaCurrent: isOpen(pair) },
    sides(pair).map((doc) => h("span.terms", {}, badge(doc.lang), headline(doc))),
    h(
      "span.byline",
      {},
      right !== null && h(right ? "b.verdict.right" : "b.verdict.wrong", {}, verdictName(right)),
      status === "saving" && "Saving…",
      status === "failed" && h("b.failure", {}, "Not saved"),
      pair.confidence !== null && h("span.figure", {}, `${Math.round(100 * pair.confidence)}% sure`),
    ),
  );
}

/** The list as it was when the open pair was opened. A change to a mark moves a pair in the list of marks. */
let whenOpened = { id: null, pairs: [] };
/** The address at which the page of pairs that is on its way should open its first. */
let seekingAt = null;

export const isReviewing = () => state.tab === "pairs" && Boolean(workspace.model);

/** The next pair of this page that awaits a verdict. Undefined if there is none, or the list has not come. */
export function following() {
  const [pairs, id] = [got(askPairs())?.pairs ?? [], pairId(state.a, state.b)];
  if (state.show !== "marked" || whenOpened.id !== id || !whenOpened.pairs.length) whenOpened = { id, pairs };
  return whenOpened.pairs.slice(whenOpened.pairs.findIndex(isOpen) + 1).find(awaits);
}

const hasMorePages = () => state.page * PAGE < askPairs().total;
export const hasNext = () => Boolean(got(askPairs()) && (following() || hasMorePages()));

export function openNext() {
  if (!isReviewing() || !hasNext()) return;
  if (following()) return go(opening(following()));
  const next = { page: state.page + 1, a: null, b: null };
  seekingAt = address(next);
  go(next);
}

/** Before each drawing. Next may have turned the page, and goes on until it finds a pair. */
export function seekNext() {
  if (seekingAt !== address()) return void (seekingAt = null);
  if (!got(askPairs())) return;
  whenOpened = { id: null, pairs: [] };
  const turns = !following() && hasMorePages();
  settle(following() ? opening(following()) : { page: state.page + turns });
  seekingAt = turns ? address() : null;
}
