// Small parts that every list and pane is made of.

import { workspace } from "./answers.js";
import { PAGE } from "./chosen.js";
import { writtenDate } from "./days.js";
import { h, refill } from "./dom.js";
import { languageColour, languageName, number, plain } from "./format.js";
import { address, go, state } from "./state.js";

export const note = (...text) => h("p.note", {}, text);
export const failure = (error) => h("p.note.failure", { role: "alert" }, plain(error.message));
export const notAligned = (what) =>
  note(`These documents have not been matched across languages yet, so there ${what}. Ask whoever set up this page.`);

/** Draw an answer, or its error. Until it has come, what was there is dimmed and takes no clicks. */
export function showAnswer(element, answer, sources, build) {
  element.ariaBusy = element.inert = answer === undefined;
  if (answer === undefined) return;
  refill(element, [answer, ...sources], () => (answer instanceof Error ? failure(answer) : build(answer)));
}

/** A link to another state. Its name keeps the focus on it when it is drawn again. */
export const link = (tag, changes, properties, ...children) =>
  h(tag, { href: address(changes), name: JSON.stringify(changes), ...properties }, children);

/** By the second half of a double click, another button may have moved under the pointer. */
export const once = (act) => (event) => event.detail > 1 || act();
export const action = (text, act, properties) =>
  h("button.quiet", { onclick: once(act), name: text, ...properties }, text);

/** A switch for one flag of the state. */
export function toggle(name, text, properties) {
  const onchange = () => go({ [name]: !state[name] });
  return h(
    "label.toggle",
    {},
    h("input", { type: "checkbox", name, checked: state[name], onchange, ...properties }),
    text,
  );
}

/** For the page number that the state holds under `name`. `total` is null if it is not known. */
export function pager(name, count, total, hasMore = state[name] * PAGE < total) {
  const first = (state[name] - 1) * PAGE;
  if (!first && !hasMore) return null;
  const range = count ? `${number(first + 1)}–${number(first + count)}` : "No more";
  const earlier = total === null ? state[name] - 1 : Math.min(state[name] - 1, Math.ceil(total / PAGE) || 1);
  return h(
    "nav.pager",
    { ariaLabel: "Pages" },
    first > 0 && link("a.quiet", { [name]: earlier }, { rel: "prev" }, "← Previous"),
    h("span.hint", {}, range, total !== null && count > 0 && ` of ${number(total)}`),
    hasMore && link("a.quiet", { [name]: state[name] + 1 }, { rel: "next" }, "More →"),
  );
}

export const badge = (lang, ...more) => h("span.badge", { "--colour": languageColour(lang) }, languageName(lang), more);

/** The time is the one on the outlet's own clock. */
export const clock = (doc) => doc.time?.slice(11, 16);
export const when = (doc) => (doc.date ? [writtenDate(doc.date), clock(doc)].filter(Boolean).join(", ") : "");

export const byline = (doc, time = when(doc)) =>
  h("span.byline", {}, badge(doc.lang), doc.outlet && h("bdi.outlet", {}, doc.outlet), time && h("span", {}, time));

/** Words of one language, which run in its direction. */
export const wordsIn = (tag, lang, ...text) => h(tag, { lang, dir: workspace.languages[lang]?.direction }, text);

const ABOUT_GLOSSES =
  "“Word for word” is a machine’s gloss, not a translation. Pale words are guesses, and … is a gap.";

const tied = (text, tie) => (tie === null ? text : h("mark", { tie }, text));

/** A title or sentence in its own direction, over its gloss if it has one. */
export function passage(tag, lang, { pieces, direction, gloss }) {
  const word = ([text, tie, kind]) => [" ", h(`span.${kind}`, {}, tied(text, tie))];
  return h(
    `${tag}.passage`,
    {},
    h(
      "span.own",
      { lang, dir: direction },
      pieces.map((piece) => tied(...piece)),
    ),
    gloss?.length > 0 &&
      wordsIn(
        "span.gloss",
        state.me,
        h("small", { lang: "en", dir: "ltr", title: ABOUT_GLOSSES }, "word for word"),
        gloss.map(word),
      ),
  );
}

/** The start of the text stands in for a missing title. */
export const headline = (doc, tag = "span") =>
  passage(`${tag}.headline`, doc.lang, doc.passages.title ?? doc.passages.excerpt);

export const glossLegend = () => h("p.hint", {}, ABOUT_GLOSSES);
