// Measures of a view, which is the low and the high edge of each axis.

/** @param {number[]} view @param {number} axis */
export const sideOf = (view, axis) => view[2 * axis + 1] - view[2 * axis];

/** How much of the view a vector spans. @param {number[]} view @param {Point} vector */
export const shareOf = (view, vector) => Math.hypot(...vector.map((part, axis) => part / sideOf(view, axis)));
