// Saving marks and moves. Each is either saved, or stays in sight until the user has dealt with it.

import { catchUp } from "./answers.js";
import { call } from "./api.js";
import { keyOf, named, redraw, settle, state } from "./state.js";

const PATIENCE = 20000;

/** By pair, or by the document moved. Each has a `status`: saving, saved or failed. */
export const edits = new Map();
/** Rises with every change to them. */
export let editCount = 0;

/** By pair: the mark that this reviewer last knew of. The server refuses to replace any other unasked. */
const seen = new Map();

export const pairId = (...keys) => JSON.stringify(keys.toSorted());

function changed() {
  editCount++;
  redraw();
}

/** The mark to show for a pair, given the one that the server last named. */
export function markOf(id, right) {
  const edit = edits.get(id);
  return { right: edit && edit.status !== "failed" && !edit.heard ? edit.right : right, status: edit?.status };
}

/** For the open pair: whether someone else has changed its mark since this reviewer first saw it. */
export function changedByAnother(id, right) {
  if (!seen.has(id)) seen.set(id, right);
  return seen.get(id) !== right && (edits.get(id)?.heard ?? true);
}

/** Edits of one thing are sent one after another, so the last one made is the one that holds. */
function save(edit, send) {
  const earlier = edits.get(edit.id)?.done;
  edits.set(edit.id, Object.assign(edit, { status: "saving", heard: false }));
  edit.done = (async () => {
    await earlier;
    try {
      await send(AbortSignal.timeout(PATIENCE));
      edit.status = "saved";
    } catch (error) {
      Object.assign(edit, { status: "failed", error });
    }
    changed();
    hear(edit);
  })();
  changed();
}

/** Until the lists have been fetched again, they do not know of the edit. */
async function hear(edit) {
  while (!(await catchUp())) await new Promise((resolve) => setTimeout(resolve, 2000));
  edit.heard = true;
  changed();
}

/** `right` is true, false, or null to take the mark back. */
export function mark(a, b, right, replace = false) {
  const id = pairId(keyOf(a), keyOf(b));
  const pair = { ...named(keyOf(a), "_a"), ...named(keyOf(b), "_b") };
  const retry = (error) => {
    if (error.code === "changed") seen.set(id, error.right);
    for (const partner of error.partners ?? []) {
      const replaced = pairId(keyOf(partner), keyOf(partner.lang === a.lang ? b : a));
      for (const known of [seen, edits]) known.delete(replaced);
    }
    mark(a, b, right, replace || error.code === "other_partner");
  };
  save({ id, a, b, right, retry }, async (signal) => {
    await call("mark", { ...pair, right, seen: seen.get(id), replace, reader: state.me }, signal);
    seen.set(id, right);
  });
}

/** `story` is an id, "out" or "back". */
export function move(doc, story) {
  for (const edit of edits.values()) if (edit.doc && edit.status === "saved") edits.delete(edit.id);
  const edit = { id: keyOf(doc), doc, story, retry: () => move(doc, story) };
  save(edit, async (signal) => {
    const { answer } = await call("move", { ...named(keyOf(doc)), story }, signal);
    const moved = { ...doc, story: answer.story, moved: story !== "back" };
    edit.undo = () => move(moved, doc.moved ? (answer.left ?? "out") : "back");
    // The open story may have ended with the move of its only article.
    if (answer.left === null && state.story === doc.story) settle({ story: answer.story });
  });
}

export function dismiss(edit) {
  if (edit.error?.code === "changed") seen.set(edit.id, edit.error.right);
  edits.delete(edit.id);
  changed();
}

addEventListener("beforeunload", (event) => {
  if ([...edits.values()].some((edit) => edit.status !== "saved")) event.preventDefault();
});
