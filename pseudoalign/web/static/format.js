// Names, numbers and colours as the page shows them.

import { languages } from "./chosen.js";

const names = new Intl.DisplayNames(["en"], { type: "language" });

export function languageName(lang) {
  try {
    return names.of(lang);
  } catch {
    return lang; // A tag that the browser finds malformed.
  }
}

export const number = (value) => value.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const verdictName = (right) => (right ? "Right" : "Wrong");
export const listOf = (words) => new Intl.ListFormat("en-GB").format(words);

/** A message of the server, which speaks to the command line too: without its commands, and with languages by name. */
export function plain(message) {
  const sentences = message
    .split(/(?<=\.) (?=[A-Z`])/)
    .filter((sentence) => !/`pseudoalign |(^| )--[a-z]/.test(sentence));
  const named = (all, word, lang) => (languages().includes(lang) ? `${word} ${languageName(lang)}` : all);
  const text = sentences.join(" ") || "That cannot be shown. Ask whoever set up this page.";
  return text.replace(/\b(as|in|but) ([\w-]+)(?=\.$|\. | has )/g, named);
}

// Each is legible on both the light and the dark ground.
const PALETTE = `3f7fe0 ec7a35 1fa98a d9509c 8a68e0 d4a514 22a8d0 dd4b4b 76ab2f a9744f 5f7f9e c06ad6
  2f8f55 f0909b 5257c9 b0a050 57c4b0 b8456b 7fb0f0 c75f1e 9c8fb8 178090 e8a866 8fc46f`.split(/\s+/);
export const GREY = "#9299a5";
export const colour = (index) => (index < 0 ? GREY : `#${PALETTE[index % PALETTE.length]}`);
export const languageColour = (lang) => colour(languages().indexOf(lang));

/** A topic's first terms in one language, or its label if it has none there. */
export const topicName = (topic, lang, count) => topic.terms[lang]?.slice(0, count).join(" · ") || topic.label;
