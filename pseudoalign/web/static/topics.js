// The list of topics, each with its distinctive terms in every language.

import { ask, workspace } from "./answers.js";
import { filters, languages } from "./chosen.js";
import { h } from "./dom.js";
import { colour, languageColour, number, sum, topicName } from "./format.js";
import { badge, link, notAligned, wordsIn } from "./parts.js";
import { state } from "./state.js";

export function topicsTab() {
  if (!workspace.topics.length) return { answer: workspace, build: () => notAligned("are no topics") };
  return { answer: ask("topics", filters()), build: (sizes) => workspace.topics.map((each) => topicItem(each, sizes)) };
}

function topicItem(topic, sizes) {
  const counts = languages().map((lang) => sizes[lang][topic.number]);
  const share = (lang, at) => counts[at] > 0 && h("i", { "--colour": languageColour(lang), "--share": counts[at] });
  const terms = ([lang, words]) =>
    words.length > 0 && h("span.terms", {}, badge(lang), wordsIn("span", lang, words.join(" · ")));
  return link(
    "a.item.topic",
    { topic: topic.number, tab: "documents" },
    { "--colour": colour(topic.number), ariaCurrent: topic.number === state.topic },
    h(
      "span.terms",
      {},
      h("i.swatch"),
      wordsIn("b", state.me, topicName(topic, state.me, 3)),
      h("span.figure", {}, number(sum(counts))),
    ),
    h("span.shares", {}, languages().map(share)),
    Object.entries(topic.terms).map(terms),
  );
}
