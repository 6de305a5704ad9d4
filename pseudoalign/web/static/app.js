// The page's state, and the wiring between its parts.

import { call, newestOnly } from "./api.js";
import { $, fill, h, onPress, press } from "./dom.js";
import { byline, colour, counted, dayOf, isoDay, languageColour, languageName, languages, number } from "./format.js";
import { documentList, failure, headline, note, pairList, topicList, topicName } from "./lists.js";
import { DocumentMap } from "./map.js";
import { Points } from "./points.js";
import { Reader } from "./reader.js";
import { Timeline } from "./timeline.js";

const PAGE = 30;
const list = $("#list");
const showFailure = (message) => fill(list, failure(message));

const [overview, columns] = await Promise.all([call("overview"), call("map")]).catch((error) => {
  showFailure(error.message);
  throw error;
});
const { topics } = overview;
languages.push(...Object.keys(columns));
const points = new Points(columns, languages);
const keyOf = (i) => ({ lang: languages[points.languages[i]], serial: points.serials[i] });

const state = {
  tab: topics.length ? "topics" : "documents",
  query: "",
  visible: languages.map(() => true),
  topic: null,
  range: null,
  colouring: "topic",
  pairs: "surest",
  k: PAGE,
};
let sizes = [];
let reading = [];

function filters() {
  const [since, until] = state.range?.map(isoDay) ?? [];
  return { to: languages.filter((_, at) => state.visible[at]), since, until };
}

/** A language that came after the model can be listed, but not searched. */
const searchFilters = () => ({ ...filters(), to: filters().to.filter((lang) => overview.languages[lang].aligned) });

const map = new DocumentMap($("#map"), points, {
  describe: (i) =>
    call("document", keyOf(i)).then(
      (doc) => [byline(doc), headline(doc)],
      (error) => error.message,
    ),
  onPoint: (i) => reader.open(keyOf(i)),
  onTopic: (topic) => chooseTopic(topic === state.topic ? null : topic),
});
const timeline = new Timeline($("#timeline"), points, (range, settled) => update({ range }, settled));
const reader = new Reader($("#reader"), {
  filters: searchFilters,
  onShow(documents) {
    reading = documents;
    map.show({ pair: documents });
    markCurrent();
  },
  onMark: () => state.tab === "pairs" && update({ k: state.k }),
});
const open = (a, b) => reader.open(a, b);

function chooseTopic(topic) {
  $("#query").value = "";
  update({ topic, query: "", tab: topic === null ? "topics" : "documents" });
}

function markCurrent() {
  for (const item of list.querySelectorAll(".document")) item.ariaCurrent = Number(item.value) === reading[0]?.serial;
}

const more = (wanted) =>
  wanted &&
  state.k < overview.limits.k &&
  h("button.more", { onclick: () => update({ k: Math.min(2 * state.k, overview.limits.k) }) }, "Show more");

const tabs = {
  topics: () => [
    topics.length
      ? topicList(topics, sizes, $("#naming").value, chooseTopic)
      : note("Run `pseudoalign align` to get topics, a map and search."),
  ],

  async documents(ask) {
    if (state.query) {
      // With every language on, the server's own choice holds: all but that of the query.
      const to = state.visible.every(Boolean) ? undefined : searchFilters().to;
      if (to?.length === 0) return [note("The languages that are on have not been aligned. Run `pseudoalign align`.")];
      const { hits, notes = [] } = await ask("search", {
        ...filters(),
        to,
        q: state.query,
        lang: $("#from").value || undefined,
        k: state.k,
      });
      map.show({ hits });
      return [
        note([hits.length ? "Best matches first." : "Nothing found.", ...notes].join(" ")),
        documentList(hits, open),
        more(hits.length === state.k),
      ];
    }
    const { total, documents } = await ask("documents", { ...filters(), topic: state.topic, k: state.k });
    const topic = topics[state.topic];
    const chosen =
      topic &&
      h(
        "button.chip",
        { "--colour": colour(topic.number), title: "Show all topics", onclick: () => chooseTopic(null) },
        h("i.swatch"),
        h("bdi", {}, topicName(topic, $("#naming").value, 3)),
        "✕",
      );
    return [
      note(`${counted(total, "document")}, newest first`, chosen),
      documentList(documents, open),
      more(total > state.k),
    ];
  },

  async pairs(ask) {
    const { total, pairs } = await ask("pairs", { ...filters(), topic: state.topic, show: state.pairs, k: state.k });
    const choice = (value, text) =>
      h("button", { ariaPressed: value === state.pairs, onclick: () => update({ pairs: value }) }, text);
    const choices = h(
      "span.segments",
      {},
      choice("surest", "Surest"),
      choice("doubtful", "Doubtful"),
      choice("marked", "Marked"),
    );
    return [note(counted(total, "pair"), choices), pairList(pairs, open), more(total > state.k)];
  },
};
const load = newestOnly(list, showFailure);

/** Change the state and redraw. Until a drag has `settled`, the server is left alone. */
function update(changes, settled = true) {
  Object.assign(state, { k: PAGE }, changes);
  const counts = points.filter(state, topics.length);
  sizes = counts.sizes;
  map.show({ colouring: state.colouring, topic: state.topic });
  timeline.show(state);
  press($("#tabs"), state.tab);
  press($("#colouring"), state.colouring);
  [...$("#languages").children].forEach((button, at) => (button.ariaPressed = state.visible[at]));
  $("#shown").textContent =
    (counts.shown < points.count ? `${number(counts.shown)} of ` : "") + counted(points.count, "document");
  $("#all-dates").hidden = !state.range;
  // Writing to a date field would interrupt someone who is typing in it.
  for (const [at, field] of [$("#since"), $("#until")].entries()) {
    if (timeline.last && field !== document.activeElement)
      field.value = isoDay((state.range ?? [timeline.first, timeline.last])[at]);
  }
  if (!settled) return;
  load(async (ask) => {
    map.show({ hits: [] });
    fill(list, await tabs[state.tab](ask));
    if (!changes.k) list.scrollTop = 0;
    markCurrent();
  });
}

function toggleLanguage(at) {
  const visible = state.visible.with(at, !state.visible[at]);
  update({ visible: visible.some(Boolean) ? visible : visible.fill(true) });
}

const nameTopics = () => map.name(topics.map((topic) => topicName(topic, $("#naming").value, 2)));
const option = (lang) => h("option", { value: lang }, languageName(lang));

document.title = `${overview.name} · pseudoalign`;
$("#name").textContent = overview.name;
$("#from").append(...languages.map(option));
fill($("#naming"), Object.keys(topics[0]?.terms ?? {}).map(option)).hidden = !topics.length;
fill(
  $("#languages"),
  languages.map((lang, at) =>
    h(
      "button.chip",
      { "--colour": languageColour(lang), value: lang, onclick: () => toggleLanguage(at) },
      h("i.swatch"),
      languageName(lang),
      h("span.figure", {}, number(columns[lang].serials.length)),
    ),
  ),
);
onPress($("#tabs"), (tab) => update({ tab }));
onPress($("#colouring"), (colouring) => update({ colouring }, false));
onPress($("#zoom"), (factor) => map.zoom(Number(factor)));
$("#naming").onchange = () => {
  nameTopics();
  update({});
};
$("#search").onsubmit = (event) => {
  event.preventDefault();
  update({ query: $("#query").value.trim(), topic: null, tab: "documents" });
};
$("#from").onchange = () => state.query && update({});
$("#query").oninput = () => !$("#query").value && state.query && update({ query: "" });
$("#since").onchange = $("#until").onchange = () =>
  update({ range: [dayOf($("#since").value) || timeline.first, dayOf($("#until").value) || timeline.last] });
$("#all-dates").onclick = () => update({ range: null });
document.onkeydown = (event) => {
  if (event.target instanceof HTMLInputElement) return;
  if (event.key === "Escape") reader.close();
  if (event.key === "/") {
    event.preventDefault();
    $("#query").select();
  }
};

nameTopics();
update({});
