// The page's own types. Those of the server's replies are generated, in replies.d.ts.

type Point = number[];
type Maybe = number | null;
type Kind = Api.CriticalPoint["kind"];
type Layer = Api.Drawing["layers"][number];
type Show = Api.Display;
type Problem = Pick<Api.Problem, "code" | "message"> & Partial<Api.Problem>;

/** A key that begins with $ stays in the page. `$id` follows a run while others come and go. */
type Run = Api.Run & { $id: number };
type Scene = Omit<Api.Scene, "v" | "lang" | "show" | "runs"> & { runs: Run[] };
/** What is sent to be resolved. A value is automatic exactly when it is null or absent. */
type Spec = { [K in Exclude<keyof Scene, "runs" | "data" | "network">]?: Scene[K] | null } & {
  network?: Partial<Api.Network> | null;
  runs?: Partial<Run>[];
  data?: Partial<Api.Data> | null;
};
/** A scene that the server has accepted, and its words and mathematics. */
interface Version {
  scene: Scene;
  info: Api.Description;
}

/** A box's link to the scene. */
interface Field {
  key: string;
  /** What the box says of a version, or null if that has no such value. */
  read: (version: Version) => string | null;
  /** What a text changes. It may throw a Refusal. */
  change: (version: Version, text: string) => Spec;
  /** Milliseconds without a key before the text is tried. */
  pause: number;
}
/** Text in a box that is not yet, or can't be, the scene's. */
interface Draft {
  field: Field;
  text: string;
  problem?: Problem;
  /** Once typing is over: the scene's value that the refused text stands in front of. */
  over?: string | null;
}

interface Setup {
  themes: Record<string, { colors: Record<string, string>; bands: string[] }>;
  contourOpacity: number;
  equalAspects: number[];
  config: object;
  show: Show;
  lang: string;
  mostRuns: number;
  opening: string;
}
interface Words {
  text: Record<string, string>;
  htmlLanguage: string;
  catalog: Api.Catalog;
}
/** The user's corrections of how a table is read. */
interface Choices {
  decimal?: string;
  swap?: boolean;
  header?: number;
  keep?: number[];
  drop?: number[];
  numbers?: number[];
  labels?: number[];
}
interface Upload {
  file: Blob;
  choices: Choices;
  /** The table, if any, is still that of the choices before. */
  waiting?: boolean;
  table?: Api.Table;
  problem?: Problem;
  /** The columns to fit. */
  x: number;
  y: number;
  /** Further inputs, and whether a network is to learn from them, once the user has said. */
  further: number[];
  byNetwork?: boolean;
  asRuns: boolean;
  ownLoss: boolean;
  recordings?: Api.Recordings;
  /** The column that the user chose for each axis of the runs. */
  columns?: number[];
}
/** A box in a pane, in pixels. */
interface Room {
  left: number;
  top: number;
  width: number;
  height: number;
}
/** The plot's box, and the view that fills it. */
interface Geometry extends Room {
  view: number[];
}

/** The route whose reply each result is. */
interface Routes {
  ground: "shown/ground";
  points: "shown/points";
  fields: "shown/fields";
  probe: "shown/probe";
  hovered: "probe";
  paths: "shown/paths";
  preview: "shown/paths";
  step: "shown/step";
  batch: "shown/batch";
  series: "shown/series";
  window: "trace";
  basins: "shown/basins";
  rival: "shown/basins";
  warmed: "basins";
  sweep: "sweep";
  race: "tune";
  summary: "data";
  conditions: "data";
  fit: "fit";
  best: "shown/fit";
  advice: "shown/advice";
  comparison: "batch-sizes";
  learning: "shown/learning";
  spectrum: "shown/spectrum";
  training: "shown/progress";
  lesson: "lesson";
  description: "describe";
  link: "link";
}
/** A result may lag behind the scene, so it carries the body that it answers. */
type Results = { [K in keyof Routes]: (Api.Replies[Routes[K]] & { asked: Scene & Record<string, any> }) | null };

interface State extends Results, Version {
  show: Show;
  words: Words;
  lang: string;
  theme: string;
  /** Counts surfaces: a result for an earlier one is never shown. */
  era: number;
  /** Counts the changes that the server has answered, so that a refused choice is drawn again as it was. */
  answers: number;
  /** The playhead while the link doesn't hold it: during playback, and inside an exercise. */
  cursor: Maybe;
  playing: boolean;
  speed: number;
  thumbnails: Record<string, string> | null;
  upload: Upload | null;
  /** The text that the browser refused to copy, and the address of the picture that it can't download. */
  uncopied: string | null;
  unsaved: string | null;
  qr: { address: string; rows: string[] } | null;
  /** The most that the plot's box can take. */
  room: Room | null;
  geometry: Geometry | null;
  sight: import("./plot/sight.js").Sight | null;
  /** Nothing is asked for until the page is laid out, since the room decides the ground. */
  awaitsRoom: boolean;
  hasPlotly: boolean;
  /** It could not be fetched, and is no longer tried. */
  lacksPlotly: boolean;
  narrow: boolean;
  viewport: number;
  pointer: Point | null;
  dragging: boolean;
  reshaping: boolean;
  /** The id of the run whose card is open. */
  expanded: Maybe;
  axis: number;
  plotted: string[];
  firstRow: number;
  allPoints: boolean;
  racing: boolean;
  /** The runs whose training the user has stopped, as their key. */
  halted: string | null;
  dialog: string | null;
  toast: string | null;
  notices: string[];
  offline: boolean;
  canUndo: boolean;
  canRedo: boolean;
  /** The user's choice, if any. */
  railOpen: boolean | null;
  unlinked: boolean;
  drafts: Record<string, Draft>;
  failures: Record<string, Problem | null>;
  progress: Record<string, Maybe>;
}

interface Tag {
  name: string;
  props: Record<string, any>;
  children: (Tag | string | null)[];
}
type Child = Tag | string | number | boolean | null | undefined | Child[];

declare const Plotly: any;
