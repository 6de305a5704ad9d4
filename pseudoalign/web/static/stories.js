// The front page: the largest stories of the chosen days.

import { ask, workspace } from "./answers.js";
import { listed } from "./chosen.js";
import { writtenDate, writtenDates } from "./days.js";
import { h } from "./dom.js";
import { counted, languageName, number } from "./format.js";
import { badge, headline, link, notAligned, note, pager, toggle, when, wordsIn } from "./parts.js";
import { state } from "./state.js";

const MOST_OUTLETS = 5;

export function storiesTab() {
  if (!workspace.has_stories) return { answer: workspace, build: () => notAligned("are no stories") };
  return {
    answer: ask("stories", { ...listed(), missing: state.missing ? state.me : null }),
    choices: () => toggle("missing", `Missing in ${languageName(state.me)}`),
    build: ({ total, stories }) => [
      note(total ? `${counted(total, "story", "stories")}, the largest first` : "No story fits these choices."),
      stories.map(storyItem),
      pager("page", stories.length, total),
    ],
  };
}

function storyItem(story) {
  const { documents, passing } = story;
  return link(
    "a.item.story",
    { story: story.story, a: null, b: null },
    { ariaCurrent: story.story === state.story },
    h(
      "span.size",
      {},
      h("b", {}, number(passing)),
      passing < documents ? `of ${number(documents)}` : documents > 1 ? "articles" : "article",
    ),
    h("span.about", {}, headline(story.lead), storyFacts(story)),
  );
}

const outletNames = (outlets) => [
  outlets.slice(0, MOST_OUTLETS).map((name, at) => [at > 0 && ", ", h("bdi", {}, name)]),
  outlets.length > MOST_OUTLETS && ` and ${outlets.length - MOST_OUTLETS} more`,
];

/** Its key words if it has no article in the reader's language, its languages, and who had it when. */
export function storyFacts({ key_words: words, langs, outlets, first, first_outlets: firsts, last }) {
  const others = outlets.filter((name) => !firsts.includes(name));
  return [
    words.length > 0 && h("span.hint", {}, "Key words: ", wordsIn("bdi", state.me, words.join(", "))),
    h(
      "span.badges",
      {},
      Object.entries(langs).map(([lang, count]) => badge(lang, h("span", {}, number(count)))),
      !langs[state.me] && h("span.badge.absent", {}, `No ${languageName(state.me)}`),
    ),
    first.date
      ? h(
          "span.hint.first",
          {},
          `First report: ${firsts.length > 1 ? writtenDate(first.date) : when(first)}`,
          firsts.length > 0 && [" · ", h("b", {}, outletNames(firsts))],
          others.length > 0 && [" · then ", outletNames(others)],
          last !== first.date && ` · ran ${writtenDates(first.date, last)}`,
        )
      : outlets.length > 0 && h("span.hint", {}, outletNames(outlets)),
  ];
}
