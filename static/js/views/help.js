// A short manual in the page: gestures and keys, formulas, and rules.

import { t } from "../core/text.js";
import { h } from "./dom.js";

/** What to press or type, by the name of the words that explain it. */
const TOPICS = {
  keys: {
    play: "Space",
    step: "← → Home End",
    undo: "Ctrl+Z, Ctrl+Shift+Z",
    turn: "PageDown, PageUp",
    leave: "Esc",
  },
  formulas: {
    products: "2xy + (x-1)^2",
    constants: "a*x^2 + y^2",
    functions: "sin(x) + log(1+y^2)",
    choices: "where(x < 0, x^2, x) + |y|",
    axes: "L(w, b) = (2w + b - 1)^2",
    pasted: "\\frac{x^2}{2} + np.cos(y)",
  },
  rules: {
    descent: "theta -= lr*g",
    state: "m = 0.9*m + g; theta -= lr*m",
    time: "theta -= lr*g/sqrt(t)",
    norm: "theta -= lr*g/norm(g)",
    ahead: "theta -= lr*grad(theta - lr*g)",
    newton: "theta -= solve(hessian(theta), g)",
    search: "theta -= exact(-g)*g",
    loop: "a = 1\nwhile loss(theta - a*g) >= loss(theta), at most 30:\n  a = a/2\ntheta -= a*g",
    matrix: "start G = I; G += outer(g, g)\ntheta -= lr*solve(sqrt(G), g)",
  },
};

export const helpDialog = () =>
  Object.entries(TOPICS).map(([topic, entries]) =>
    h(
      "section",
      { id: `help-${topic}` },
      h("h3", null, t(`help_${topic}`)),
      h(
        "dl",
        null,
        Object.entries(entries).map(([name, typed]) => [
          h("dt", null, h("code", null, typed)),
          h("dd", null, t(`help_${topic}_${name}`)),
        ]),
      ),
    ),
  );
