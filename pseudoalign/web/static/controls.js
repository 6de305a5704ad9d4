// The header and the bar under it: the search box, the reader's language, the tabs, the languages and the dates.

import { workspace } from "./answers.js";
import { datedDays, dates, languages, languagesOn } from "./chosen.js";
import { isoDay } from "./days.js";
import { $, h, refill, turnsTo } from "./dom.js";
import { languageColour, languageName, number } from "./format.js";
import { link } from "./parts.js";
import { address, go, state } from "./state.js";

const TABS = { stories: "Stories", documents: "Documents", topics: "Topics", pairs: "Review pairs" };
const CLOSED = { story: null, a: null, b: null };
const [since, until] = [$("#since"), $("#until")];

export function drawControls() {
  document.title = `${workspace.name} · pseudoalign`;
  $("#name").textContent = workspace.name;
  if (turnsTo($("#query"), state.q)) $("#query").value = state.q ?? "";
  refill($("#me"), [workspace], () => languages().map((lang) => h("option", { value: lang }, languageName(lang))));
  $("#me").value = state.me;
  refill($("#tabs"), [address()], () =>
    Object.entries(TABS).map(([tab, text]) => link("a", { tab, ...CLOSED }, { ariaCurrent: tab === state.tab }, text)),
  );
  refill($("#languages"), [workspace, String(state.off)], () => languages().map(languageChip));

  $("#dates").hidden = !datedDays().length;
  $("#latest").value = state.latest ?? (state.since || state.until ? "chosen" : "");
  if ($("#latest").selectedIndex < 0) $("#latest").value = "chosen";
  // Writing to a date field would interrupt someone who is typing in it.
  for (const field of datedDays().length ? [since, until] : []) {
    field.classList.toggle("open", !dates()[field.id]);
    const isTyping = field === document.activeElement && [dayIn(field), ""].includes(field.value);
    if (turnsTo(field, dayIn(field)) && !isTyping) field.value = dayIn(field);
  }
}

/** An end that is left open shows how far the documents go, so that its calendar opens there. */
const dayIn = (field) => dates()[field.id] ?? isoDay(datedDays().at(field === since ? 0 : -1));

function languageChip(lang) {
  const isOn = languagesOn().includes(lang);
  const onclick = () => go({ off: isOn ? [...state.off, lang] : state.off.filter((other) => other !== lang) });
  return h(
    "button.chip",
    { "--colour": languageColour(lang), name: lang, ariaPressed: isOn, onclick },
    h("i.swatch"),
    languageName(lang),
    h("span.figure", {}, number(workspace.languages[lang].documents)),
  );
}

/** Where the last key in a date field led. All of them together are one step for Back. */
let typedAt = null;

/** On the way to a date, a field passes through others, such as the year 20. Those wait until the typing is `done`. */
function chooseDates(field, done) {
  if (field.validity.badInput || (field.value && field.value < "1000")) return;
  const chosen = { ...dates(), [field.id]: field.value || null };
  if (field.value === dayIn(field)) return;
  const isCrossed = chosen.since && chosen.until && chosen.since > chosen.until;
  if (isCrossed && !done) return;
  go({ ...(isCrossed ? { since: field.value, until: field.value } : chosen), latest: null }, typedAt === address());
  typedAt = address();
}

for (const field of [since, until]) {
  field.onchange = () => chooseDates(field, false);
  field.onkeydown = (event) => void (event.key === "Enter" && chooseDates(field, true));
  field.onblur = () => {
    chooseDates(field, true);
    field.value = dayIn(field);
    typedAt = null;
  };
}
$("#latest").onchange = () => go({ latest: Number($("#latest").value) || null, since: null, until: null });
$("#me").onchange = () => go({ me: (localStorage.me = $("#me").value) });
$("#search").onsubmit = (event) => {
  event.preventDefault();
  go({ q: $("#query").value.trim() || null, qlang: null, tab: "documents", a: null, b: null });
  if (matchMedia("(pointer: coarse)").matches) $("#query").blur(); // Or the keyboard would cover the results.
};
$("#query").oninput = () => !$("#query").value && state.q && go({ q: null, qlang: null });
