// The picture as a PNG or SVG. The server puts the same layers into a figure, with a title and a legend.

import { settled } from "../core/editing.js";
import { currentStep } from "../core/playback.js";
import { ask } from "../core/server.js";
import { state } from "../core/store.js";
import { t } from "../core/text.js";
import { wholeScene } from "../core/visits.js";
import { save, toast } from "../views/sharing.js";

const SIZE = { width: 1120, height: 720 };

/** @param {string} format */
export async function savePicture(format) {
  toast(t("preparing"));
  await settled();
  const figure = await ask("picture", { ...wholeScene({ step: currentStep() }), theme: state.theme });
  save(await Plotly.toImage(figure, { format, ...SIZE, scale: format === "png" ? 2.5 : 1 }), `saddlescope.${format}`);
}
