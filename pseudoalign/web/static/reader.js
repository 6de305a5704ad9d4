// One document beside its match: aligned sentences, the terms that tie them, and the user's verdict.

import { call, newestOnly } from "./api.js";
import { $, fill, h, onPress, press } from "./dom.js";
import { badge, byline, own } from "./format.js";
import { failure, headline, note } from "./lists.js";

const MATCHES = 4;
const keysOf = (a, b) => ({ lang_a: a.lang, id_a: a.id, lang_b: b.lang, id_b: b.id });

export class Reader {
  /** `filters()` gives the languages and dates to seek matches in; `onShow(documents)` and `onMark()` report back. */
  constructor(root, { filters, onShow, onMark }) {
    Object.assign(this, { root, filters, onShow, onMark });
    this.run = newestOnly(root, (message) => this.#fill(failure(message)));
  }

  close() {
    this.run(() => {});
    this.root.hidden = true;
    this.onShow([]);
  }

  /** Show the document that `key` names, beside `partner` or else its best match. */
  open(key, partner) {
    return this.run(async (ask) => {
      const a = await ask("document", "id" in key ? { lang: key.lang, id: key.id } : key);
      const { to, ...dates } = this.filters();
      const others = to.filter((lang) => lang !== a.lang);
      const searchable = a.position && others.length > 0;
      const { hits } = searchable
        ? await ask("search", { like: a.id, lang: a.lang, to: others, k: MATCHES, ...dates })
        : { hits: [] };
      partner ??= hits[0];
      if (!partner) {
        this.#fill(
          note("No match in the languages and dates chosen."),
          h("div.alone", {}, this.#head(a), own("p.text", a, a.text)),
        );
        return this.onShow([a]);
      }
      const comparison = await ask("compare", keysOf(a, partner));
      this.#fill(this.#matches(a, comparison.b, hits), this.#comparison(comparison));
      this.onShow([a, comparison.b]);
      // The texts can be read, and the pair marked, while their sentences are being aligned.
      this.root.ariaBusy = false;
      const sentences = $(".sentences", this.root);
      await ask("sentences", keysOf(a, partner)).then(
        ({ rows }) => fill(sentences, this.#rows(comparison, rows)),
        (error) => error.name !== "AbortError" && sentences.lastChild.replaceWith(failure(error.message)),
      );
    });
  }

  #fill(...content) {
    const close = h("button.quiet", { ariaLabel: "Close", onclick: () => this.close() }, "✕");
    fill(this.root, h("div.bar", {}, h("h2", {}, "Side by side"), close), h("div.scroll", {}, content)).hidden = false;
  }

  #matches(a, b, hits) {
    const match = (hit) =>
      h(
        "button",
        { ariaPressed: hit.serial === b.serial, onclick: () => this.open(a, hit) },
        badge(hit.lang),
        headline(hit),
        h("span.figure", {}, hit.score.toFixed(2)),
      );
    return hits.length > 0 && [h("h3", {}, "Nearest in other languages"), h("div.matches", {}, hits.map(match))];
  }

  #head(doc) {
    const fields = Object.entries(doc.fields).map(
      ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
    );
    return h(
      "div.head",
      {},
      byline(doc, h("bdi.figure", { title: fields.join("\n") }, doc.id)),
      doc.title && own("h4", doc, doc.title),
    );
  }

  /** Properties that make every mark of one tie light up together. */
  #tied(tie) {
    const light = (on) => () => {
      for (const mark of this.root.querySelectorAll("mark")) mark.classList.toggle("lit", on && mark.tie === tie);
    };
    return { tie, onpointerenter: light(true), onpointerleave: light(false) };
  }

  #rows({ a, b }, rows) {
    const cell = (doc, pieces) =>
      own(
        "p",
        doc,
        pieces.map(([text, tie]) => (tie === null ? text : h("mark", this.#tied(tie), text))),
      );
    return rows.map((row) => h(row.score ? "div.row.linked" : "div.row", {}, cell(a, row.a), cell(b, row.b)));
  }

  #comparison({ a, b, ties, dates, right }) {
    const chip = (tie, at) =>
      h(
        "mark",
        this.#tied(at),
        h("bdi", { lang: a.lang }, tie.a),
        h("span", {}, "↔"),
        h("bdi", { lang: b.lang }, tie.b),
      );
    return [
      h("div.row.heads", {}, this.#head(a), this.#head(b)),
      h("div.sentences", {}, h("div.row", {}, own("p", a, a.text), own("p", b, b.text)), note("Aligning sentences…")),
      h(
        "div.foot",
        {},
        ties.length > 0 && [h("h3", {}, "Terms that tie them"), h("div.ties", {}, ties.map(chip))],
        dates && h("p.hint", {}, `Dates: ${dates}`),
        this.#marking(a, b, right),
      ),
    ];
  }

  #marking(a, b, right) {
    const status = h("span.hint", { role: "status" });
    const save = async (value) => {
      try {
        ({ right } = await call("mark", { ...keysOf(a, b), right: String(right) === value ? null : value === "true" }));
        press(buttons, String(right));
        fill(status, right === null ? "Mark removed." : "Saved for the next align.");
        this.onMark();
      } catch (error) {
        fill(status, failure(error.message));
      }
    };
    const buttons = h(
      "span",
      {},
      h("button.right", { value: true }, "Right"),
      h("button.wrong", { value: false }, "Wrong"),
    );
    press(buttons, String(right));
    onPress(buttons, save);
    return h("div.marking", {}, h("b", {}, "Same story?"), buttons, status);
  }
}
