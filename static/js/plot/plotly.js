// Plotly is 5 MB, so it is fetched only once the first picture stands, or something needs it.

import { pause } from "../core/server.js";
import { set } from "../core/store.js";

const [TRIES, RETRY] = [4, 2000];
/** @type {Promise<void> | null} */
let loading = null;

/** @returns {Promise<boolean>} */
const fetchScript = () =>
  new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), {
      src: new URL("../../plotly.min.js", import.meta.url).href,
      onload: () => resolve(true),
      onerror: () => {
        script.remove();
        resolve(false);
      },
    });
    document.head.append(script);
  });

async function load() {
  for (let tried = 0; tried < TRIES; tried++) {
    if (tried) await pause(RETRY);
    if (await fetchScript()) return set({ hasPlotly: true });
  }
  set({ lacksPlotly: true });
}

export function loadPlotly() {
  loading ??= load();
  return loading;
}

/** The numbers of one of a trace's packed arrays. @param {{dtype: string, bdata: string}} packed */
export function unpacked({ dtype, bdata }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return dtype === "f4" ? new Float32Array(bytes.buffer) : new Float64Array(bytes.buffer);
}
