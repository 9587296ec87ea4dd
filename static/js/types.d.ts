// The shapes of the server's replies, and of the page's state. /docs describes the fields.

type Point = number[];
type Maybe = number | null;
type Kind = "minimum" | "maximum" | "saddle" | "unknown";

interface Run {
  optimizer?: string | null;
  rule?: string | null;
  params: Record<string, number>;
  label?: string | null;
  start?: Point | null;
  schedule?: string | null;
  clip?: Maybe;
  noise?: number;
  batch?: Maybe;
  hidden?: boolean;
  color?: Maybe;
}
interface Data {
  x?: number[] | null;
  y?: number[] | null;
  set?: string | null;
  rows?: Maybe;
  noise?: Maybe;
  seed?: Maybe;
  sha256?: string | null;
  names?: string[] | null;
  standardize?: boolean;
}
interface Scene {
  f: string | null;
  axes: string[];
  constants: Record<string, number>;
  view: number[];
  start: Point;
  steps: number;
  runs: Run[];
  seed: number;
  data: Data | null;
  model: string | null;
  loss: string | null;
  shuffle: boolean;
}
/** A null leaves the choice to the server. */
type SceneChange = { [K in keyof Scene]?: Scene[K] | null };
interface Show {
  step: Maybe;
  focus: number;
  at: Point | null;
  follow: boolean;
  tab: string;
  layers: string[];
  plot: string;
  map: string | null;
  versus: Maybe;
  sweep: string[];
  shade: string;
  chart: string;
  epochs: boolean;
  exercise: boolean;
  embed: boolean;
  present: boolean;
  lesson: string | null;
  page: number;
}
type WholeScene = Scene & { show: Show; lang: string | null };
interface RunText {
  title: string;
  color: number;
  rule: string;
  lines: string[];
  variables: string[];
  updates_per_epoch: number;
  schedule: string | null;
  factors: number[] | null;
}
interface Description {
  scene: WholeScene;
  text: string;
  formula: string;
  loss: string | null;
  names: Record<string, string>;
  rates: Record<string, number>;
  runs: RunText[];
  sha256: string | null;
}
interface Path {
  x: number[];
  y: number[] | null;
  loss: Maybe[];
  grad_norm: Maybe[];
  steps: number[] | null;
  loss_steps: number[] | null;
  verdict: string;
  reason: string;
  lr_limit: Maybe;
}
interface Curvature {
  loss: Maybe;
  hessian: Maybe[][];
  eigenvalues: Maybe[];
  eigenvectors: number[][];
}
interface CriticalPoint extends Curvature {
  x: number;
  y: Maybe;
  kind: Kind;
  test: string;
}
interface Curve {
  kind: Kind;
  test: string;
  loss: number;
  x: number[];
  y: number[];
}
interface CriticalSet {
  points: CriticalPoint[];
  curves: Curve[];
  flat: number[][];
  undecided: number[][];
  complete: boolean;
}
interface Probe extends Curvature {
  gradient: Maybe[];
  slice: Maybe[] | null;
  asked: { at: Point; along?: Point };
}
interface Step {
  step: number;
  theta: Point;
  gradient: Point;
  move: Point;
  carried: Point | null;
  lines: string[][];
  weights: number[][] | null;
  terms: number[][] | null;
  rest: Point | null;
}
interface Trace {
  steps: number[];
  variables: Record<string, Maybe[][]>;
}
interface Target {
  x: number;
  y: Maybe;
  kind: Kind;
  loss: number;
  group: number;
  share: number;
}
interface Basins {
  x: number[];
  y: number[] | null;
  targets: Target[];
  cells: number[][];
  arrival: number[][];
  failed: number;
  unsettled: number;
  shrunk: boolean;
}
interface Sweep {
  over: { name: string; low: number; high: number; log: boolean }[];
  x: number[];
  y: number[] | null;
  loss: Maybe[][];
  steps: Maybe[][];
  diverged: number[][];
  goal: number;
  shrunk: boolean;
}
interface Race {
  goal: number;
  trials: number;
  steps: number;
  leaderboard: {
    run: number;
    params: Record<string, number>;
    steps: Maybe;
    gradients: Maybe;
    hessians: Maybe;
    loss: Maybe;
    working_rates: number[] | null;
    robust: boolean;
  }[];
}
interface Summary {
  rows: number;
  x: number[];
  y: number[];
  mean: number;
  deviation: number;
  condition: Maybe;
  standardized_condition: Maybe;
}
interface Batch {
  size: number;
  epoch: number;
  rows: number[];
  x: number[];
  y: number[];
  prediction: Maybe[];
  gradients: Maybe[][];
  unlisted: Maybe[];
  gradient: Maybe[];
  levels: Maybe[][] | null;
  minimum: Point | null;
}
interface BatchSize {
  size: number;
  updates_per_epoch: number;
  seconds_per_update: Maybe;
  seconds_per_epoch: Maybe;
  modelled_seconds_per_epoch: Maybe;
  noise: Maybe;
  train_loss: Maybe[];
  held_out_loss: Maybe[];
  train_accuracy: Maybe[] | null;
  held_out_accuracy: Maybe[] | null;
}
interface Comparison {
  epochs: number;
  train_rows: number;
  held_out_rows: number;
  parallel_rows: number;
  sizes: BatchSize[];
}
interface Table {
  columns: { name: string; values: Maybe[] }[];
  notes: string[];
}
interface Upload {
  file: Blob;
  table?: Table;
  problem?: Problem;
  x: number;
  y: number;
}
interface LessonPage {
  link: string;
  text: string;
  task: string;
  answer: string;
  chart: string[] | null;
}
interface Figure {
  data: any[];
  layout: any;
  asked: { view: number[] };
}

interface Item {
  name: string;
  title: string;
  about: string;
  formula: string;
  group: string;
  paper: string;
  pages: number;
}
interface Words {
  text: Record<string, string>;
  htmlLanguage: string;
  catalog: Record<"surfaces" | "optimizers" | "lessons" | "data_sets" | "models" | "losses" | "schedules", Item[]>;
}
interface Theme {
  page: string;
  landscape: string[];
  line: string;
  muted: string;
  mark: string;
  runs: string[];
  basins: string[];
}
interface Problem {
  code: string;
  message: string;
  field?: string | null;
  position?: number;
}
/** The plot's box in its pane, in pixels, and the view that fills it. */
interface Geometry {
  left: number;
  top: number;
  width: number;
  height: number;
  view: number[];
}

interface Results {
  ground: Figure | null;
  paths: { paths: Path[] } | null;
  critical: CriticalSet | null;
  layers: { arrows: number[][]; curvature: number[][] } | null;
  probe: Probe | null;
  hovered: Probe | null;
  step: Step | null;
  series: Trace | null;
  window: Trace | null;
  basins: Basins | null;
  rival: Basins | null;
  warmed: Basins | null;
  sweep: Sweep | null;
  preview: { paths: Path[] } | null;
  race: Race | null;
  summary: Summary | null;
  fit: { curves: Maybe[][]; asked: { x: number[] } } | null;
  batch: Batch | null;
  comparison: Comparison | null;
  lesson: LessonPage | null;
  link: { link: string } | null;
}
interface State extends Results {
  scene: Scene;
  info: Description;
  show: Show;
  words: Words;
  lang: string;
  theme: string;
  /** Counts surfaces: a result for an earlier one is never shown. */
  era: number;
  playhead: number;
  playing: boolean;
  speed: number;
  thumbnails: Record<string, string> | null;
  upload: Upload | null;
  qr: { address: string; rows: string[] } | null;
  geometry: Geometry | null;
  camera: object | null;
  viewport: number;
  pointer: Point | null;
  dragging: boolean;
  reshaping: boolean;
  angle: number;
  expanded: Maybe;
  axis: number;
  plotted: string[];
  firstRow: number;
  revealed: boolean;
  allPoints: boolean;
  racing: boolean;
  dialog: string | null;
  toast: string | null;
  notices: string[];
  offline: boolean;
  canUndo: boolean;
  canRedo: boolean;
  /** The scene as it was last opened. */
  loaded: Scene | null;
  railOpen: boolean;
  unlinked: boolean;
  drafts: Record<string, { text: string; problem?: Problem }>;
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
