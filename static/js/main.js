// Start the page: read the link, then connect each view to its place.

import { currentLesson, imageLayers, isCharted } from "./core/picture.js";
import { playhead } from "./core/playback.js";
import { duration } from "./core/runs.js";
import { configure, startState } from "./core/start.js";
import { effect, set, state } from "./core/store.js";
import { t } from "./core/text.js";
import { listenToKeys } from "./keys.js";
import { startGround } from "./plot/ground.js";
import { startPanes } from "./plot/panes.js";
import { startPointer } from "./plot/pointer.js";
import { startSpace } from "./plot/space.js";
import { dialog } from "./views/dialogs.js";
import { byId, mount } from "./views/dom.js";
import { framePanel } from "./views/frame.js";
import { header, notices, speak } from "./views/header.js";
import { tabBody, tabFooter, tabs } from "./views/inspector.js";
import { lessonCard } from "./views/lesson.js";
import { runsPanel } from "./views/runs.js";
import { variablesChart } from "./views/step.js";
import { loadThumbnails, surfacePanel } from "./views/surface.js";
import { charts, transport } from "./views/timeline.js";
import { caption, toolbar } from "./views/toolbar.js";
import { listenToFingers } from "./views/touch.js";

const dark = matchMedia("(prefers-color-scheme: dark)");

function followTheme() {
  let chosen = null;
  try {
    chosen = localStorage.getItem("theme");
  } catch {
    // a sandboxed frame has no storage
  }
  set({ theme: chosen === "dark" || chosen === "light" ? chosen : dark.matches ? "dark" : "light" });
}

configure(JSON.parse(document.body.dataset.setup ?? ""));
dark.addEventListener("change", followTheme);
followTheme();
await speak(state.lang);
mount("notices", notices);
await startState();

effect(() => {
  const { embed, present } = state.show;
  document.documentElement.dataset.theme = state.theme;
  for (const [name, on] of Object.entries({
    embed,
    present,
    mapped: imageLayers(0).length > 0,
    charted: isCharted(),
    taught: Boolean(currentLesson()),
    railed: Boolean(state.railOpen),
    runless: !state.scene.runs.length,
    inspecting: state.show.tab !== "points" || state.show.at !== null,
  }))
    document.body.classList.toggle(name, on);
  for (const id of ["rail", "inspector"]) byId(id).ariaLabel = t(id);
});
effect(() => {
  const share = String(playhead() / Math.max(1, duration(state.scene)));
  for (const id of ["charts", "tab-footer", "lesson-chart"]) byId(id).style.setProperty("--playhead", share);
});
const views = {
  header,
  surface: surfacePanel,
  runs: runsPanel,
  frame: framePanel,
  lesson: lessonCard,
  toolbar,
  caption,
  transport,
  charts,
  tabs,
  "tab-body": tabBody,
  "tab-footer": tabFooter,
  "lesson-chart": () => isCharted() && variablesChart(),
  dialog,
};
for (const [id, view] of Object.entries(views)) mount(id, view);
const resizing = new ResizeObserver(() => set({ viewport: state.viewport + 1 }));
for (const id of ["plot", "lesson-chart"]) resizing.observe(byId(id));
startGround();
startSpace();
startPanes();
startPointer();
listenToKeys();
listenToFingers();
loadThumbnails();
