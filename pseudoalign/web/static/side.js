// The list of the chosen tab, under its choices and whatever else narrows it.

import { workspace } from "./answers.js";
import { listed } from "./chosen.js";
import { documentsTab } from "./documents.js";
import { $, h, refill, turnsTo } from "./dom.js";
import { colour, topicName } from "./format.js";
import { pairsTab } from "./pairs.js";
import { link, showAnswer, wordsIn } from "./parts.js";
import { address, state } from "./state.js";
import { storiesTab } from "./stories.js";
import { topicsTab } from "./topics.js";

/** Each gives its `answer` and the way to `build` the list from it. Its `choices`, and more `sources`, are optional. */
const TABS = { stories: storiesTab, documents: documentsTab, topics: topicsTab, pairs: pairsTab };

export function drawSide() {
  const { answer, build, choices = () => null, sources = [] } = TABS[state.tab]();
  const [list, all] = [$("#list"), [workspace, address(), ...sources]];
  refill($("#choices"), all, () => [choices(), topicChip(), idleQuery()]);
  showAnswer(list, answer, all, build);
  if (answer === undefined) return;
  if (turnsTo(list, JSON.stringify([listed(), state.tab, state.q, state.show, state.missing, state.mine]))) {
    for (const scrolling of [list, document.documentElement]) scrolling.scrollTop = 0;
  }
  const current = $("[aria-current=true]", list);
  if (turnsTo($("#side"), current?.name)) current?.scrollIntoView({ block: "nearest" });
  return answer;
}

function topicChip() {
  const topic = workspace.topics[state.topic];
  if (!topic) return null;
  const properties = { "--colour": colour(topic.number), title: "Show all topics" };
  const name = wordsIn("bdi", state.me, topicName(topic, state.me, 3));
  return link("a.chip", { topic: null }, properties, h("i.swatch"), "Topic:", name, "✕");
}

const idleQuery = () =>
  state.q &&
  state.tab !== "documents" &&
  h(
    "p.idle",
    {},
    "Your search does not narrow this list.",
    link("a.quiet", { tab: "documents" }, {}, "Show its results"),
    link("a.quiet", { q: null, qlang: null }, {}, "Clear it"),
  );
