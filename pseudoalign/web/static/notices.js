// What the user must know wherever they are: edits that were not saved, the last move, and a server that is away.

import { trouble } from "./answers.js";
import { $, h, refill } from "./dom.js";
import { dismiss, editCount, edits } from "./edits.js";
import { languageName, plain, verdictName } from "./format.js";
import { action } from "./parts.js";
import { go, keyOf } from "./state.js";

const MOVED = { out: "is now a story of its own", back: "is back where it was found" };

const title = (doc) => h("bdi.title", { lang: doc.lang, dir: doc.direction }, doc.title ?? doc.snippet);
export const anothersMark = (right) =>
  right === null ? "Someone else has taken the mark back." : `Someone else has marked this pair ${verdictName(right)}.`;

export function drawNotices() {
  refill($("#notices"), [editCount, trouble?.message], () => [
    trouble && h("div.notice.bad", { role: "alert" }, plain(trouble.message), " The page keeps trying."),
    [...edits.values()].map((edit) => (edit.status === "failed" ? failed(edit) : edit.doc && moving(edit))),
  ]);
}

function moving(edit) {
  if (edit.status === "saving") return h("div.notice", {}, "Saving…");
  const text = h("span", {}, "Saved: ", title(edit.doc), ` ${MOVED[edit.story] ?? "has moved to the other story"}.`);
  const close = action("✕", () => dismiss(edit), { ariaLabel: "Dismiss" });
  return h("div.notice", {}, text, action("Undo", edit.undo), close);
}

function failed(edit) {
  const { a, b, right, doc, error } = edit;
  const what = doc ? "Your move of " : right === null ? "Taking back the mark of " : `Your ${verdictName(right)} for `;
  const [why, insist, giveUp] = reason(error);
  return h(
    "div.notice.bad",
    { role: "alert" },
    h("span", {}, h("b", {}, "Not saved: "), what, title(doc ?? a), ". ", why),
    a && action("Show the pair", () => go({ a: keyOf(a), b: keyOf(b) })),
    action(insist, () => edit.retry(error)),
    action(giveUp, () => dismiss(edit)),
  );
}

function reason(error) {
  if (error.code === "changed") return [anothersMark(error.right), "Save mine instead", "Keep theirs"];
  if (error.code !== "other_partner") return [plain(error.message), "Try again", "Discard"];
  const partner = (doc) => [`One of the two already has a partner in ${languageName(doc.lang)}: `, title(doc), ". "];
  return [error.partners.map(partner), "Replace that partner", "Keep that partner"];
}
