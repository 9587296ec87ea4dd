// Measures of a view, which is the low and the high edge of each axis.

/** @param {number[]} view @param {number} axis */
export const sideOf = (view, axis) => view[2 * axis + 1] - view[2 * axis];

/** @param {number[]} view */
export const aspectOf = (view) => sideOf(view, 0) / sideOf(view, 1);

/** How much of the view a vector spans. @param {number[]} view @param {Point} vector */
export const shareOf = (view, vector) => Math.hypot(...vector.map((part, axis) => part / sideOf(view, axis)));

/** Without the digits that no pixel of a side shows. @param {number} value @param {number} side */
export function tidy(value, side) {
  const digits = Math.ceil(Math.log10(Math.abs(value))) - Math.floor(Math.log10(side / 500));
  return digits < 1 ? 0 : Number(value.toPrecision(Math.min(17, digits)));
}

/** The view with tidy edges, or null if doubles can't resolve it. @param {number[]} view */
export function tidyView(view) {
  const side = (/** @type {number} */ index) => sideOf(view, Math.floor(index / 2));
  const usable = view.every((edge, i) => side(i) > Math.max(1e-90, 1e-10 * Math.abs(edge)) && Math.abs(edge) < 1e99);
  return usable ? view.map((edge, i) => tidy(edge, side(i) / 10)) : null;
}

/** The view under the shift and the zoom that take one box to another. @param {number[]} view @param {number[]} from @param {number[]} to */
export const carried = (view, from, to) =>
  view.map((edge, i) => {
    const axis = Math.floor(i / 2);
    return to[i] + ((edge - from[i]) * sideOf(to, axis)) / sideOf(from, axis);
  });

/** The smallest view of an aspect that holds this one in its middle. @param {number[]} view @param {number} aspect */
export function widenedTo(view, aspect) {
  const axis = aspect > aspectOf(view) ? 0 : 1;
  const wanted = axis ? sideOf(view, 0) / aspect : sideOf(view, 1) * aspect;
  const more = (wanted - sideOf(view, axis)) / 2;
  const edges = tidyView([view[2 * axis] - more, view[2 * axis + 1] + more]);
  return edges ? view.toSpliced(2 * axis, 2, ...edges) : view;
}
