// One story, as a timeline of its articles.

import { ask, got, workspace } from "./answers.js";
import { languages, pageOf } from "./chosen.js";
import { writtenDate } from "./days.js";
import { $, h, turnsTo } from "./dom.js";
import { move } from "./edits.js";
import { counted } from "./format.js";
import { action, byline, clock, glossLegend, headline, link, pager, showAnswer } from "./parts.js";
import { address, go, keyOf, state } from "./state.js";
import { storyFacts } from "./stories.js";

const NEARBY = { looked: 30, shown: 3, within: "7d" };
const [root, body] = [$("#story"), $("#story .scroll")];
$(".close", root).onclick = () => go({ story: null });

/** Gives the story, once it has come. */
export function drawStory() {
  root.hidden = state.story === null;
  if (root.hidden) return;
  const answer = ask("story", { story: state.story, ...pageOf(state.part) });
  const near = got(answer) && got(nearby(answer.lead));
  showAnswer(body, answer, [address(), near], (story) => [
    h("div.lead", {}, headline(story.lead, "h3"), storyFacts(story)),
    h("h4", {}, `${counted(story.documents, "article")}${story.first.date ? ", the earliest first" : ""}`),
    h("ol.articles", {}, story.articles.map(timelineEntry(story))),
    pager("part", story.articles.length, story.documents),
    candidates(story, near?.hits ?? []),
    story.articles.some((doc) => doc.passages.excerpt.gloss) && glossLegend(),
  ]);
  if (answer && turnsTo(body, `${state.story} ${state.part}`)) body.scrollTop = 0;
  return got(answer);
}

function nearby({ lang, id, date, position }) {
  const to = languages().filter((each) => workspace.languages[each].aligned);
  const within = date && NEARBY.within;
  return position && ask("search", { like: id, lang, to, within, k: NEARBY.looked, reader: state.me });
}

const article = (doc, time, control) =>
  h(
    "div.article",
    { ariaCurrent: keyOf(doc) === state.a },
    h("div.top", {}, byline(doc, time), control),
    link("a", { a: keyOf(doc), b: null }, {}, headline(doc)),
  );

const timelineEntry = (story) => (doc, at) =>
  h(
    "li",
    {},
    doc.date !== story.articles[at - 1]?.date &&
      story.first.date &&
      h("h5", {}, doc.date ? writtenDate(doc.date, { dateStyle: "full" }) : "Undated"),
    article(
      doc,
      clock(doc) ?? "",
      doc.moved
        ? action("Moved here: put it back", () => move(doc, "back"))
        : story.documents > 1 && action("Not this story", () => move(doc, "out")),
    ),
  );

function candidates(story, hits) {
  const others = hits.filter((doc) => doc.story !== story.story).slice(0, NEARBY.shown);
  const add = (doc) => action("Add to this story", () => move(doc, story.story));
  const listed = others.map((doc) => article(doc, undefined, add(doc)));
  return others.length > 0 && [h("h4", {}, "Nearest in other stories"), h("div.nearby", {}, listed)];
}
