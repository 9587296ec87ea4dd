// The top bar: lessons, undo, sharing, theme and language.

import { redo, undo } from "../core/editing.js";
import { currentStep } from "../core/playback.js";
import { duration } from "../core/runs.js";
import { set, show, state } from "../core/store.js";
import { t } from "../core/text.js";
import { knownLink, linkOf, openLesson } from "../core/visits.js";
import { savePicture } from "../plot/snapshot.js";
import { button, iconButton, menu } from "./controls.js";
import { openQr } from "./dialogs.js";
import { h } from "./dom.js";
import { copy, exported, orExplain, saveExport, saveScene } from "./sharing.js";
import { pickFile } from "./upload.js";

/** @param {string} lang */
export async function speak(lang) {
  const words = await (await fetch(new URL(`../../words.${lang}.json`, import.meta.url))).json();
  set({ words, lang });
  document.documentElement.lang = words.htmlLanguage;
  document.title = t("title");
}

function switchTheme() {
  const theme = state.theme === "dark" ? "light" : "dark";
  set({ theme });
  localStorage.setItem("theme", theme);
}

/** @param {string} text @param {() => Promise<unknown>} action */
const item = (text, action) => button(text, () => orExplain(action));

async function embedCode() {
  const frame = Object.assign(document.createElement("iframe"), {
    src: await linkOf(() => ({ embed: true })),
    width: "800",
    height: "600",
    title: "Saddlescope",
  });
  return frame.outerHTML;
}

function copyLink() {
  const known = knownLink(); // before asking for it, which takes a turn
  return copy(linkOf(), t("link_copied"), known);
}

function shareMenu() {
  const exercise = () =>
    linkOf(() => ({
      exercise: true,
      revealed: false,
      step: currentStep() < duration(state.scene) ? currentStep() : 0,
    }));
  return menu(
    "share-menu",
    t("sharing"),
    item(t("copy_exercise"), () => copy(exercise(), t("link_copied"))),
    item(t("copy_embed"), () => copy(embedCode(), t("copied"))),
    item(t("qr_code"), openQr),
    item(t("copy_pytorch"), () => copy(exported("py"), t("copied"))),
  );
}

const downloadMenu = () =>
  menu(
    "download-menu",
    t("download"),
    item(t("save_png"), () => savePicture("png")),
    item(t("save_svg"), () => savePicture("svg")),
    item(t("save_html"), () => saveExport("html")),
    item(t("save_csv"), () => saveExport("csv")),
    button(t("save_scene"), saveScene),
  );

export function header() {
  const lessons = state.words.catalog.lessons.map(({ name, title, about }, i) =>
    button(`${i + 1}. ${title}`, () => openLesson(name, 1), { title: about }),
  );
  const other = state.lang === "zh" ? { lang: "en", name: "English" } : { lang: "zh", name: "中文" };
  return [
    h("h1", null, "Saddlescope"),
    h("p.tagline", null, t("tagline")),
    h(
      "div.tools",
      null,
      iconButton("undo", t("undo"), undo, { disabled: !state.canUndo }),
      iconButton("redo", t("redo"), redo, { disabled: !state.canRedo }),
      iconButton("open", t("open_scene"), pickFile),
      iconButton("present", t("present"), () => show({ present: true }), { id: "present" }),
      iconButton("help", t("help"), () => set({ dialog: "help" })),
      iconButton("theme", t("switch_theme"), switchTheme),
      button(other.name, () => speak(other.lang), { class: "quiet", lang: other.lang }),
    ),
    h(
      "div.actions",
      null,
      menu("lesson-menu", t("lessons"), lessons),
      downloadMenu(),
      shareMenu(),
      button(t("copy_link"), () => orExplain(copyLink), {
        class: "primary",
      }),
    ),
  ];
}

export function notices() {
  const failure = state.failures.paths ?? state.failures.ground ?? state.failures.points;
  return [
    state.offline && h("div.notice", { role: "alert" }, t("offline")),
    state.lacksPlotly &&
      h(
        "div.notice",
        { role: "alert" },
        t("plotly_missing"),
        button(t("reload"), () => location.reload()),
      ),
    failure && h("div.notice", { role: "alert" }, failure.message),
    state.failures.link &&
      !state.unlinked &&
      h(
        "div.notice.mild",
        null,
        state.failures.link.message,
        button(t("save_scene"), saveScene),
        iconButton("close", t("close"), () => set({ unlinked: true })),
      ),
    state.notices.length > 0 &&
      h(
        "div.notice",
        { role: "alert" },
        h(
          "div",
          null,
          state.notices.map((text) => h("p", null, text)),
        ),
        iconButton("close", t("close"), () => set({ notices: [] })),
      ),
    h("div", { role: "status" }, state.toast && h("div.toast", null, state.toast)),
  ];
}
