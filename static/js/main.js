// Start the page: read the link, then connect each view to its place.

import { isInspectorOpen, isRailOpen } from "./core/layout.js";
import { imageLayers, isCharted, isSolid, mappedRuns } from "./core/picture.js";
import { playhead } from "./core/playback.js";
import { isHalted } from "./core/slices.js";
import { configure, startState } from "./core/start.js";
import { effect, set, state } from "./core/store.js";
import { t } from "./core/text.js";
import { listenToKeys } from "./keys.js";
import { measureRoom, startAxes } from "./plot/axes.js";
import { startOverlay } from "./plot/overlay.js";
import { startPanes } from "./plot/panes.js";
import { startPointer } from "./plot/pointer.js";
import { startSpace } from "./plot/space.js";
import { charts } from "./views/convergence.js";
import { dialog } from "./views/dialogs.js";
import { byId, mount } from "./views/dom.js";
import { framePanel } from "./views/frame.js";
import { header, notices, speak } from "./views/header.js";
import { tabBody, tabFooter, tabs } from "./views/inspector.js";
import { lessonCard } from "./views/lesson.js";
import { trainingProgress } from "./views/network.js";
import { runsPanel } from "./views/runs.js";
import { variablesChart } from "./views/step.js";
import { loadThumbnails, surfacePanel } from "./views/surface.js";
import { transport } from "./views/timeline.js";
import { caption, toolbar } from "./views/toolbar.js";
import { listenToFingers } from "./views/touch.js";

const dark = matchMedia("(prefers-color-scheme: dark)");
/** As in layout.css. */
const narrow = matchMedia("(width < 1100px)");

function followTheme() {
  let chosen = null;
  try {
    chosen = localStorage.getItem("theme");
  } catch {
    // a sandboxed frame has no storage
  }
  set({ theme: chosen === "dark" || chosen === "light" ? chosen : dark.matches ? "dark" : "light" });
}

/** The classes by which the style sheets arrange the page. */
function arrange() {
  const { embed, present } = state.show;
  document.documentElement.dataset.theme = state.theme;
  for (const [name, on] of Object.entries({
    embed,
    present,
    mapped: imageLayers(0).length > 0,
    charted: isCharted(),
    taught: state.show.lesson !== null,
    railed: isRailOpen() || isCharted(),
    enlarged: state.show.enlarged,
    runless: !state.scene.runs.length,
    inspecting: isInspectorOpen(),
  }))
    document.body.classList.toggle(name, on);
  byId("twin").hidden = mappedRuns().length < 2;
  byId("solid").hidden = !isSolid();
  byId("panes").hidden = isSolid();
  for (const id of ["rail", "inspector"]) byId(id).ariaLabel = t(id);
}

/** Until there is a first picture, or a relief. */
function showWaiting() {
  const isAwaited = isSolid()
    ? !(state.hasPlotly && state.ground?.figure.layout.scene) && !state.lacksPlotly
    : !state.geometry;
  Object.assign(byId("waiting"), {
    textContent: t("loading"),
    hidden: !isAwaited || Boolean(state.failures.ground ?? state.failures.paths ?? state.training) || isHalted(),
  });
}

function movePlayheads() {
  for (const id of ["charts", "tab-footer", "lesson-chart"])
    byId(id).style.setProperty("--playhead", String(playhead()));
}

const VIEWS = {
  header,
  surface: surfacePanel,
  runs: runsPanel,
  frame: framePanel,
  lesson: lessonCard,
  toolbar,
  caption,
  training: trainingProgress,
  transport,
  charts,
  tabs,
  "tab-body": tabBody,
  "tab-footer": tabFooter,
  "lesson-chart": () => isCharted() && variablesChart(),
  dialog,
};

function layOut() {
  effect(arrange);
  effect(showWaiting);
  effect(movePlayheads);
  for (const [id, view] of Object.entries(VIEWS)) mount(id, view);
  effect(measureRoom);
  const resizing = new ResizeObserver(() => set({ viewport: state.viewport + 1 }));
  for (const id of ["plot", "lesson-chart"]) resizing.observe(byId(id));
}

configure(JSON.parse(document.body.dataset.setup ?? ""));
dark.addEventListener("change", followTheme);
followTheme();
narrow.addEventListener("change", () => set({ narrow: narrow.matches }));
set({ narrow: narrow.matches });
await speak(state.lang);
mount("notices", notices);
set({ awaitsRoom: true });
// The queries' effects must come before the views', which would else see a result with a scene that it is not about.
await startState();
layOut();
set({ awaitsRoom: false });
startAxes();
startSpace();
startPointer();
startPanes();
startOverlay();
listenToKeys();
listenToFingers();
loadThumbnails();
