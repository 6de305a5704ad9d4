// One document, alone or beside a match: their sentences, and the terms that tie them.

import { ask, got, workspace } from "./answers.js";
import { dates, searchable } from "./chosen.js";
import { $, h, refill, turnsTo } from "./dom.js";
import { move } from "./edits.js";
import { languageColour, languageName, listOf } from "./format.js";
import { drawMarking } from "./marking.js";
import { following, isReviewing, opening } from "./pairs.js";
import { action, badge, byline, failure, glossLegend, headline, link, note, passage, wordsIn } from "./parts.js";
import { address, go, keyOf, named, state } from "./state.js";

const MATCHES = 4;
const root = $("#reader");
$(".close", root).onclick = () => go({ a: null, b: null });

const askAbout = (call, a, b) => ask(call, { ...named(a, "_a"), ...named(b, "_b"), reader: state.me });

/** `story` is the one that is open, if any. Gives the documents shown. */
export function drawReader(story) {
  root.hidden = !state.a;
  if (root.hidden) {
    drawMarking();
    return [];
  }
  const own = { ...named(state.a), reader: state.me };
  // A pair under review needs no search, which in a large workspace is the slow part.
  const isListed = isReviewing() && state.b;
  const doc = isListed ? null : ask("document", own);
  const found = got(doc) && matchesOf(doc);
  const b = state.b ?? (found && bestPartner(doc, got(found)?.hits ?? []));
  const answer = b ? askAbout("compare", state.a, b) : doc instanceof Error || found ? doc : undefined;
  const documents = got(answer) ? (b ? [answer.a, answer.b] : [doc]) : [];
  const read = documents.length ? (b ? askAbout("sentences", state.a, b) : ask("text", own)) : undefined;

  $("h2", root).textContent = documents.length === 1 ? "Article" : "Side by side";
  root.classList.toggle("alone", documents.length === 1);
  refill($("#matches"), [found, b, address()], () => (isListed ? otherMatches() : found && matches(found, b)));
  refill($("#heads"), [answer, story?.story, address()], () =>
    answer instanceof Error ? failure(answer) : answer ? heads(documents, story) : note("Loading…"),
  );
  refill($("#sentences"), [read ?? answer, state.me], () => documents.length > 0 && sentences(documents, read));
  refill(
    $("#ties"),
    [answer],
    () => documents.length > 0 && [ties(answer), documents.some(isGlossed) && glossLegend()],
  );
  if (turnsTo(root, `${state.a} ${b}`)) $(".scroll", root).scrollTop = 0;
  $("#marking").hidden = documents.length === 1;
  drawMarking(documents.length === 2 ? answer : undefined);
  if (isListed && read) askAhead(following());
  return documents;
}

const isGlossed = (doc) => Boolean(doc.passages.excerpt.gloss);

/** So that Next shows its pair at once. */
function askAhead(pair) {
  if (pair) for (const call of ["compare", "sentences"]) askAbout(call, opening(pair).a, opening(pair).b);
}

/** The nearest in the other languages that are on, or `why` none was sought. */
function matchesOf(doc) {
  const to = searchable().filter((lang) => lang !== doc.lang);
  if (!workspace.model) return NOT_SOUGHT.model;
  if (!workspace.languages[doc.lang].aligned) return NOT_SOUGHT.language;
  if (!doc.position) return NOT_SOUGHT.words;
  if (!to.length) return NOT_SOUGHT.others;
  // With many languages, the nearest few may all be in others than the reader's.
  const k = Math.max(MATCHES, 2 * to.length);
  return ask("search", { like: doc.id, lang: doc.lang, to, ...dates(), k, reader: state.me });
}

const NOT_SOUGHT = {
  model: { why: "These documents have not been matched across languages yet." },
  language: { why: "Documents in this language have not been matched with the others yet." },
  words: { why: "This document has no word to match it by." },
  others: { why: "Turn another language on to see this document’s matches." },
};

/** One of the same story, in the reader's language if possible. In an open story, no stranger is offered unasked. */
function bestPartner(doc, hits) {
  const kin = hits.filter((hit) => hit.story === doc.story);
  const best = kin.find((hit) => hit.lang === state.me) ?? kin[0] ?? (state.story === null && hits[0]);
  return best ? keyOf(best) : null;
}

function matches(found, b) {
  if (found instanceof Error) return failure(found);
  if (found.why) return note(found.why);
  if (!found.hits.length) {
    const others = searchable().filter((lang) => lang !== named(state.a).lang);
    return note(`No match in ${listOf(others.map(languageName))} on the dates chosen.`);
  }
  const match = (hit) =>
    link("a", { b: keyOf(hit) }, { ariaCurrent: keyOf(hit) === b }, badge(hit.lang), headline(hit));
  const chosen = found.hits.findIndex((hit) => keyOf(hit) === b);
  const shown = found.hits.filter((_, at) => at === chosen || at < MATCHES - (chosen >= MATCHES));
  return [h("h4", {}, "Nearest in other languages"), h("div.matches", {}, shown.map(match))];
}

const otherMatches = () => link("a.quiet.others", { b: null }, {}, "Look for a better match");

const cell = (tag, doc, ...content) => h(`${tag}.cell`, { "--colour": languageColour(doc.lang) }, content);

function heads(documents, story) {
  const head = (doc, at) =>
    cell(
      "div",
      doc,
      byline(doc),
      doc.title && headline(doc, "h3"),
      h("div.links", {}, storyLinks(doc, documents[1 - at], story), identity(doc)),
    );
  return h("div.row", {}, documents.map(head));
}

function storyLinks(doc, other, open) {
  if (doc.story === null) return null;
  const [target, text] = open ? [open.story, "Add to the open story"] : [other?.story, "Move to the other’s story"];
  return [
    doc.story !== open?.story && link("a.quiet", { story: doc.story, a: null, b: null }, {}, "Open its story"),
    target && target !== doc.story && action(text, () => move(doc, target)),
  ];
}

/** Its id, with its own fields on hover. */
function identity({ id, fields }) {
  const written = ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`;
  return h("bdi.figure", { title: Object.entries(fields).map(written).join("\n") }, id);
}

/** The texts can be read, and the pair marked, while their sentences are being aligned. */
function sentences(documents, read) {
  const some = (doc, list) =>
    cell(
      "div",
      doc,
      list.map((each) => passage("p", doc.lang, each)),
    );
  const row = ({ score, passages }) =>
    h(score ? "div.row.linked" : "div.row", {}, some(documents[0], passages.a), some(documents[1], passages.b));
  if (got(read)) return read.rows?.map(row) ?? h("div.row", {}, some(documents[0], read.sentences));
  const whole = (doc) => some(doc, [{ pieces: [[doc.text, null]], direction: doc.direction }]);
  return [read ? failure(read) : note("Reading the sentences…"), h("div.row", {}, documents.map(whole))];
}

function ties({ a, b, ties = [] }) {
  const chip = (tie, at) =>
    h("mark", { tie: at }, wordsIn("bdi", a.lang, tie.a), h("span", {}, "↔"), wordsIn("bdi", b.lang, tie.b));
  return ties.length > 0 && [h("h4", {}, "Words that tie them"), h("div.ties", {}, ties.map(chip))];
}

// Every mark of one tie lights up together.
root.onpointerover = root.onpointerleave = ({ target }) => {
  const tie = target.closest("mark")?.tie;
  for (const mark of root.querySelectorAll("mark")) mark.classList.toggle("lit", mark.tie === tie);
};
