// Drawing the whole page from its state. Nothing else changes what is on the screen.

import { forgetUnwanted, got, watch, workspace } from "./answers.js";
import { drawCentre } from "./centre.js";
import { completeState } from "./chosen.js";
import { drawControls } from "./controls.js";
import { listenToKeys } from "./keys.js";
import { drawNotices } from "./notices.js";
import { seekNext } from "./pairs.js";
import { drawReader } from "./reader.js";
import { drawSide } from "./side.js";
import { drawWith, state } from "./state.js";
import { drawStory } from "./story.js";

function draw() {
  drawNotices();
  if (!workspace) return;
  completeState();
  seekNext();
  document.body.dataset.tab = state.tab;
  drawControls();
  const list = drawSide();
  const reading = drawReader(drawStory());
  drawCentre(got(list)?.hits ?? [], reading);
  forgetUnwanted();
}

drawWith(draw);
addEventListener("resize", draw);
listenToKeys();
watch();
