// The three lists: topics, documents and pairs.

import { h } from "./dom.js";
import { badge, byline, colour, languageColour, languages, number, own } from "./format.js";

export const note = (...text) => h("p.note", {}, text);
export const failure = (text) => h("p.note.failure", { role: "alert" }, text);
export const headline = (doc) => own("span.headline", doc, doc.title ?? doc.snippet);
export const verdict = (right) =>
  right != null && h(`span.verdict.${right ? "right" : "wrong"}`, {}, right ? "right" : "wrong");

/** A topic's first terms in one language, or its label if it has none there. */
export const topicName = (topic, lang, count) => topic.terms[lang]?.slice(0, count).join(" · ") || topic.label;

export function topicList(topics, sizes, naming, choose) {
  const total = (topic) => sizes[topic.number].reduce((a, b) => a + b, 0);
  return topics.map((topic) =>
    h(
      "button.item.topic",
      { "--colour": colour(topic.number), onclick: () => choose(topic.number) },
      h(
        "span.heading",
        {},
        h("i.swatch"),
        h("bdi.headline", {}, topicName(topic, naming, 3)),
        h("span.figure", {}, number(total(topic))),
      ),
      h(
        "span.shares",
        {},
        languages.map(
          (lang, at) =>
            sizes[topic.number][at] > 0 &&
            h("i", { "--colour": languageColour(lang), "--share": sizes[topic.number][at] }),
        ),
      ),
      Object.entries(topic.terms).map(
        ([lang, terms]) =>
          terms.length > 0 &&
          h(
            "span.terms",
            {},
            badge(lang),
            h("span", { lang, dir: "auto", title: terms.join(" · ") }, terms.join(" · ")),
          ),
      ),
    ),
  );
}

export function documentList(documents, open) {
  return documents.map((doc) =>
    h(
      "button.item.document",
      { value: doc.serial, onclick: () => open(doc) },
      byline(
        doc,
        doc.topic >= 0 && h("i.swatch", { "--colour": colour(doc.topic) }),
        "score" in doc && h("span.figure", { title: "Score" }, doc.score.toFixed(2)),
      ),
      doc.title && headline(doc),
      own("span.snippet", doc, doc.snippet),
    ),
  );
}

export function pairList(pairs, open) {
  return pairs.map(({ a, b, confidence, right }) =>
    h(
      "button.item.pair",
      { onclick: () => open(a, b) },
      h("span.terms", {}, badge(a.lang), headline(a)),
      h("span.terms", {}, badge(b.lang), headline(b)),
      h(
        "span.byline",
        {},
        verdict(right),
        confidence != null && h("span.figure", {}, `confidence ${confidence.toFixed(2)}`),
      ),
    ),
  );
}
