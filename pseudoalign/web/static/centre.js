// The map and the histogram, as the state narrows them.

import { ask, got, workspace } from "./answers.js";
import { call } from "./api.js";
import { datedDays, dates, languages, languagesOn } from "./chosen.js";
import { dayOf, isoDay, mainSpan } from "./days.js";
import { $, onPress, press, turnsTo } from "./dom.js";
import { colour, counted, languageColour, number, plain, sum, topicName } from "./format.js";
import { Histogram } from "./histogram.js";
import { DocumentMap } from "./map.js";
import { byline, failure, headline, wordsIn } from "./parts.js";
import { go, keyOf, redraw, state } from "./state.js";

const MOST_DOTS = 100000;

/** The range under the pointer, which becomes the state when the drag ends. */
let dragged = null;

const documentAt = (i) => {
  const { names, languages, serials } = map.points;
  return call("document", { lang: names[languages[i]], serial: serials[i], reader: state.me });
};
const showFailure = (error) => ($("#map .hint").textContent = plain(error.message));

const map = new DocumentMap($("#map"), {
  describe: (i) => documentAt(i).then(({ answer }) => [byline(answer), headline(answer)], failure),
  onPoint: (i) => documentAt(i).then(({ answer }) => go({ a: keyOf(answer), b: null }), showFailure),
  onTopic: (topic) => go({ topic: topic === state.topic ? null : topic }),
});
const histogram = new Histogram($("#histogram canvas"), (range, settled) => {
  dragged = settled ? null : range;
  const [since, until] = range?.map((day) => isoDay(Math.max(day, 1))) ?? [null, null];
  settled ? go({ since, until, latest: null }) : redraw();
});
onPress($("#colouring"), (colour) => go({ colour }));
onPress($("#zoom"), (factor) => map.zoom(Number(factor)));

/** The `hits` are ringed, and the `pair` that is being read is joined. */
export function drawCentre(hits, pair) {
  // A map that is out of sight is kept, but not fetched in the first place.
  if (!$("#centre").offsetWidth) return void (map.count && askMap());
  const { since, until } = dates();
  const range = dragged ?? (since || until ? [since ? dayOf(since) : 1, until ? dayOf(until) : Infinity] : null);
  press($("#colouring"), state.colour);
  drawMap(range ?? [0, Infinity], { hits, pair, colouring: state.colour, topic: state.topic });
  const days = state.topic === null ? workspace.days : got(ask("days", { topic: state.topic }));
  if (days) drawDays(days, range);
}

const askMap = () => ask("map", { about: MOST_DOTS });
const total = () => sum(Object.values(workspace.languages).map((each) => each.documents));

function drawMap(range, look) {
  const answer = askMap();
  const isNew = turnsTo($("#map canvas"), got(answer));
  if (isNew) map.load(got(answer) ?? {});
  if (turnsTo($("#map .labels"), state.me) || isNew) {
    const name = (topic) => wordsIn("bdi", state.me, topicName(topic, state.me, 2));
    map.name(got(answer) ? workspace.topics.map(name) : []);
  }
  const visible = languages().map((lang) => languagesOn().includes(lang));
  map.points.filter(visible, state.topic, range);
  map.show(look);
  $("#map .hint").textContent = mapHint(answer);
}

function mapHint(answer) {
  if (!got(answer)) return answer ? plain(answer.message) : "Drawing the map…";
  if (!workspace.topics.length) return "There is no map until the documents have been matched across languages.";
  return map.count < total() ? `The map shows a sample of ${number(map.count)}.` : "";
}

/** Pairs of a day and its documents. */
const countsOf = (columns) => columns.flatMap(({ days, counts }) => days.map((day, at) => [day, counts[at]]));
const within = (counts, first, last) => sum(counts.filter(([day]) => day >= first && day <= last).map(([, n]) => n));

function drawDays(days, range) {
  const ink = (lang) =>
    state.colour === "language" ? languageColour(lang) : state.topic === null ? "#8797b5" : colour(state.topic);
  const layers = languagesOn().map((lang) => ({ ...days[lang], colour: ink(lang) }));
  const counts = countsOf(layers);
  const shown = within(counts, ...(range ?? [0, Infinity]));
  $("#shown").textContent = (shown < total() ? `${number(shown)} of ` : "") + counted(total(), "document");
  $("#histogram").hidden = !datedDays().length;
  if (!datedDays().length) return;
  const span = mainSpan(countsOf(Object.values(workspace.days)).filter(([day]) => day));
  histogram.show(span, layers, range);
  const [undated, strays] = [within(counts, 0, 0), within(counts, 1, Infinity) - within(counts, ...span)];
  $("#histogram .hint").textContent = [
    "Click or drag to choose dates.",
    strays ? `${counted(strays, "document lies", "documents lie")} far outside these.` : "",
    undated ? `A choice leaves out ${counted(undated, "undated document")}.` : "",
  ].join(" ");
}
