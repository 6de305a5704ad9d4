// The list of documents: the newest, or those that a search finds.

import { ask, got, workspace } from "./answers.js";
import { PAGE, datedDays, languages, listed, searchable } from "./chosen.js";
import { h } from "./dom.js";
import { counted, languageName, listOf, number, plain } from "./format.js";
import { byline, headline, link, notAligned, note, pager, passage, toggle } from "./parts.js";
import { go, keyOf, state } from "./state.js";

export const documentsTab = () => (state.q ? results() : newest());

const newest = () => ({
  answer: ask("documents", listed()),
  build: ({ total, documents }) => [
    note(counted(total, "document"), datedDays().length > 0 && ", the newest first"),
    documents.map(documentItem),
    pager("page", documents.length, total),
  ],
});

function results() {
  if (!workspace.model) return { answer: workspace, build: () => notAligned("is no search") };
  if (!searchable().length)
    return { answer: workspace, build: () => notAligned("is no search in the languages that are on") };
  const read = state.qlang ? { lang: state.qlang } : ask("language", { q: state.q });
  if (!got(read)) return { answer: read };
  const { lang } = read;
  const others = searchable().filter((other) => other !== lang);
  const to = state.own || !others.length ? searchable() : others;
  const isLast = (state.page + 1) * PAGE > workspace.limits.hits;
  return {
    answer: ask("search", { ...listed(), q: state.q, lang, to }),
    sources: [lang],
    choices: () => [
      queryLanguage(lang),
      searchable().includes(lang) &&
        toggle("own", `Search ${languageName(lang)} too`, !others.length && { checked: true, disabled: true }),
    ],
    build: ({ hits, notes = [] }) => [
      note(
        `${hits.length ? "The best matches" : "Nothing was found"} in ${listOf(to.map(languageName))}. `,
        notes.map(plain).join(" "),
      ),
      hits.map(documentItem),
      pager("page", hits.length, null, hits.length === PAGE && !isLast),
      isLast &&
        hits.length === PAGE &&
        note(`A search ends at its best ${number(state.page * PAGE)} matches. Narrow it to find others.`),
    ],
  };
}

function queryLanguage(lang) {
  const aligned = languages().filter((each) => workspace.languages[each].aligned);
  const options = aligned.map((each) => h("option", { value: each, selected: each === lang }, languageName(each)));
  const onchange = (event) => go({ qlang: event.target.value });
  return h("label.toggle", {}, "Asked in", h("select", { name: "qlang", onchange }, options));
}

const documentItem = (doc) =>
  link(
    "a.item.document",
    { a: keyOf(doc), b: null },
    { ariaCurrent: keyOf(doc) === state.a },
    byline(doc),
    headline(doc),
    doc.title && passage("span.excerpt", doc.lang, doc.passages.excerpt),
    doc.matched?.length > 0 && h("span.hint.matched", {}, "Found: ", h("bdi", {}, doc.matched.join(", "))),
  );
