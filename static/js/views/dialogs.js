// What opens over the page: the gallery, a table, the steps, batch sizes, help and the QR code.

import { USUAL_HOLDOUT } from "../core/rows.js";
import { ask } from "../core/server.js";
import { set, state } from "../core/store.js";
import { t } from "../core/text.js";
import { choose, linkOf } from "../core/visits.js";
import { iconButton } from "./controls.js";
import { byId, h } from "./dom.js";
import { helpDialog } from "./help.js";
import { copyDialog, savingDialog } from "./sharing.js";
import { sizesDialog } from "./sizes.js";
import { stepsTable } from "./step.js";
import { thumbnail } from "./surface.js";
import { openUpload, uploadDialog } from "./upload.js";

const FOLDED_GROUP = "benchmarks";

function gallery() {
  const { surfaces, data_sets } = state.words.catalog;
  const tile = (/** @type {Api.Explained} */ { name, title, about }, /** @type {Spec} */ source) =>
    h(
      "button.tile",
      {
        "data-name": name,
        "aria-current": state.scene.f === name,
        onclick: () => {
          set({ dialog: null });
          choose(source);
        },
      },
      source.f && thumbnail(name),
      h("span", null, h("b", null, title), h("small", null, about)),
    );
  const own = h(
    "button.tile",
    { onclick: () => openUpload("data") },
    h("span", null, h("b", null, `${t("own_table")}…`), h("small", null, t("upload_help"))),
  );
  const groups = [...new Set(surfaces.map(({ group }) => group))].map((group) => {
    const title = t(`group.${group}`);
    const tiles = surfaces.filter((item) => item.group === group).map((item) => tile(item, { f: item.name }));
    if (group !== FOLDED_GROUP) return [h("h3", null, title), h("div.tiles", null, tiles)];
    return h("details", null, h("summary", null, `${title} (${tiles.length})`), h("div.tiles", null, tiles));
  });
  return groups.toSpliced(2, 0, [
    h("h3", null, t("from_data")),
    h(
      "div.tiles",
      null,
      data_sets.filter(({ hidden }) => !hidden).map((item) => tile(item, { data: { set: item.name } })),
      own,
    ),
    h("h3", null, t("networks")),
    h(
      "div.tiles",
      null,
      data_sets.flatMap(({ hidden, ...item }) =>
        hidden ? tile(item, { data: { set: item.name }, network: { hidden }, holdout: USUAL_HOLDOUT }) : [],
      ),
    ),
  ]);
}

export async function openQr() {
  const address = await linkOf(() => ({ present: false }));
  set({ qr: { address, ...(await ask("qr", { link: address })) }, dialog: "qr" });
}

function qrCode() {
  const { address = "", rows = [] } = state.qr ?? {};
  const modules = rows.flatMap((line, y) =>
    [...line.matchAll(/1+/g)].map((run) => `M${run.index + 4} ${y + 4}h${run[0].length}v1h-${run[0].length}z`),
  );
  const local = /^(localhost|127\.|0\.0\.0\.0|\[::1?\])|\.localhost$/.test(location.hostname);
  return [
    local && h("p.problem", null, t("qr_local")),
    h(
      "svg.qr",
      { viewBox: `0 0 ${rows.length + 8} ${rows.length + 8}`, role: "img", "aria-label": address },
      h("path", { d: modules.join("") }),
    ),
  ];
}

/** @type {Record<string, [string, () => Child]>} */
const DIALOGS = {
  gallery: ["choose_surface", gallery],
  upload: ["own_table", uploadDialog],
  steps: ["all_steps", stepsTable],
  sizes: ["compare_sizes", sizesDialog],
  help: ["help", helpDialog],
  qr: ["qr_code", qrCode],
  copy: ["copy", copyDialog],
  saving: ["download", savingDialog],
};

export function dialog() {
  const element = /** @type {HTMLDialogElement} */ (byId("dialog"));
  const close = () => set({ dialog: null });
  if (!state.dialog) return void element.close();
  const [title, view] = DIALOGS[state.dialog];
  Object.assign(element, {
    className: state.dialog,
    onclose: () => element.open || close(),
    onpointerdown: (/** @type {Event} */ event) => void (event.target === element && close()),
  });
  return h(
    "div",
    { key: state.dialog, after: () => element.open || element.showModal() },
    h("div.heading", null, h("h2", { id: "dialog-title" }, t(title)), iconButton("close", t("close"), close)),
    view(),
  );
}
