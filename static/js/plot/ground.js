// The Plotly figure under the canvases. It owns the contours, the axes, panning and zooming.

import { edit } from "../core/editing.js";
import { isSolid, mappedRuns } from "../core/picture.js";
import { effect, set, setup, state } from "../core/store.js";
import { sideOf } from "../core/view.js";
import { byId } from "../views/dom.js";

/** @typedef {HTMLElement & {on: Function, layout: any}} PlotElement */

/** Both axes get one scale, so that paths cross contours at right angles, unless the sides differ greatly. @param {HTMLElement} pane @param {number[]} view @returns {Geometry} */
function fitted(pane, view) {
  const [left, right, top, bottom] = [48, pane.clientWidth > 520 && state.scene.axes.length === 2 ? 72 : 10, 9, 38];
  const [across, down] = [
    Math.max(40, pane.clientWidth - left - right),
    Math.max(40, pane.clientHeight - top - bottom),
  ];
  const aspect = (view[1] - view[0]) / (view[3] - view[2]);
  const filled = Math.min((aspect * down) / across, across / down / aspect);
  const equal = state.scene.axes.length === 2 && (filled > 0.45 || Math.abs(Math.log(aspect)) < 0.45);
  const width = Math.round(equal ? Math.min(across, down * aspect) : across);
  const height = Math.round(equal ? width / aspect : down);
  return {
    left: left + Math.round((across - width) / 2),
    top: top + Math.round((down - height) / 2),
    width,
    height,
    view,
  };
}

/** @param {HTMLElement} element @param {Record<string, any>} figure @param {Geometry} box @param {boolean} still */
function draw(element, figure, box, still) {
  const {
    data: [trace, ...covers],
    layout,
  } = figure;
  const [width, height] = [element.clientWidth, element.clientHeight];
  const margin = {
    l: box.left,
    t: box.top,
    r: width - box.left - box.width,
    b: height - box.top - box.height,
    pad: 0,
    autoexpand: false,
  };
  const axes = {
    xaxis: { ...layout.xaxis, range: box.view.slice(0, 2) },
    yaxis: { ...layout.yaxis, range: box.view.slice(2) },
  };
  const font = { ...layout.font, size: state.show.present ? 15 : 11.5 };
  const config = {
    ...setup.config,
    displayModeBar: false,
    scrollZoom: !state.show.embed,
    doubleClick: false,
    showTips: false,
    showAxisDragHandles: false,
    staticPlot: still,
  };
  return Plotly.react(
    element,
    [{ ...trace, showscale: trace.showscale && margin.r > 50 }, ...covers],
    { ...layout, ...axes, font, width, height, margin, dragmode: "pan", hovermode: false, showlegend: false },
    config,
  );
}

/** @param {Record<string, number>} change */
function viewAfter(change) {
  const view = state.geometry?.view ?? [];
  return ["xaxis.range[0]", "xaxis.range[1]", "yaxis.range[0]", "yaxis.range[1]"].map(
    (key, i) => change[key] ?? view[i],
  );
}

/** Drop the digits that no pixel shows, and refuse a view that doubles can't resolve. @param {number[]} view */
export function setView(view) {
  const own = view.slice(0, state.scene.view.length);
  const side = (/** @type {number} */ index) => sideOf(own, Math.floor(index / 2));
  const usable = own.every((edge, i) => side(i) > Math.max(1e-90, 1e-10 * Math.abs(edge)) && Math.abs(edge) < 1e99);
  if (usable) edit(() => ({ view: own.map((edge, i) => tidy(edge, side(i) / 10)) }), "view");
  else set({ viewport: state.viewport + 1 }); // Plotly has already moved, and must be drawn back
}

/** @param {number} value @param {number} side */
export function tidy(value, side) {
  const digits = Math.ceil(Math.log10(Math.abs(value))) - Math.floor(Math.log10(side / 500));
  return digits < 1 ? 0 : Number(value.toPrecision(Math.min(17, digits)));
}

export function startGround() {
  const element = /** @type {PlotElement} */ (byId("ground"));
  let [listening, drawn] = [false, /** @type {unknown[]} */ ([])];
  let era = -1;
  effect(() => {
    const { ground, scene, show } = state;
    const twin = mappedRuns().length > 1;
    byId("twin").hidden = !twin;
    const { viewport } = state;
    if (!ground || isSolid() || !element.clientWidth) return;
    const { figure, asked } = ground;
    // The last surface lingers until the new one arrives. Drawing it again in the new view would only delay that.
    if (figure.layout.scene || asked.$subject !== state.era) return;
    const inputs = [ground, viewport, twin, show.present, scene.view.join()];
    if (inputs.every((input, i) => input === drawn[i])) return;
    const isNew = era !== state.era;
    [drawn, era] = [inputs, state.era];
    const box = fitted(element, scene.axes.length === 2 ? scene.view : [...scene.view, ...figure.layout.yaxis.range]);
    set({ geometry: box });
    const drawPanes = () => {
      if (drawn !== inputs) return;
      draw(element, figure, box, false);
      if (twin) draw(byId("twin-ground"), figure, box, true);
    };
    // Plotly takes a tenth of a second, so the fit of a new table gets its frame first.
    if (listening && scene.data && isNew) requestAnimationFrame(() => setTimeout(drawPanes));
    else drawPanes();
    if (listening) return;
    listening = true;
    element.on(
      "plotly_relayouting",
      (/** @type {Record<string, number>} */ change) =>
        state.geometry && set({ geometry: { ...state.geometry, view: viewAfter(change) }, pointer: null }),
    );
    element.on(
      "plotly_relayout",
      (/** @type {Record<string, number>} */ change) => "xaxis.range[0]" in change && setView(viewAfter(change)),
    );
  });
}
