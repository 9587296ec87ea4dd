// What a plot's pixels already hold, so that a label can find a free place.

/** A box of up to this many pixels has a cell for each, since its gaps are narrow. A larger one has one for four. */
const SMALL_BOX = 150_000;
const [LINE, TAKEN] = [1, 2];
/** At most about this many cells of one line are noted. */
const LINE_CELLS = 6000;

/** @typedef {number[]} Rectangle left, top, right and bottom */

export class Crowding {
  /** @param {Room} box */
  constructor(box) {
    this.box = box;
    this.cell = box.width * box.height > SMALL_BOX ? 2 : 1;
    this.columns = Math.ceil(box.width / this.cell);
    this.rows = Math.ceil(box.height / this.cell);
    this.cells = new Uint8Array(this.columns * this.rows);
  }

  /** The first and the last column and row. @param {Rectangle} rectangle */
  span(rectangle) {
    const { left, top } = this.box;
    return rectangle.map((edge, i) => Math.floor((edge - (i % 2 ? top : left)) / this.cell));
  }

  /** No label may cover this. @param {Rectangle} rectangle */
  take(rectangle) {
    const [left, top, right, bottom] = this.span(rectangle);
    const [from, to] = [Math.max(0, left), Math.min(this.columns, right + 1)];
    for (let row = Math.max(0, top); from < to && row <= Math.min(this.rows - 1, bottom); row++)
      this.cells.fill(TAKEN, row * this.columns + from, row * this.columns + to);
  }

  /** @param {number[]} centre @param {number} radius */
  takeAround([x, y], radius) {
    this.take([x - radius, y - radius, x + radius, y + radius]);
  }

  /** Labels avoid a line where they can. @param {number} length @param {(i: number) => number} x @param {(i: number) => number} y */
  noteLine(length, x, y) {
    const { left, top } = this.box;
    const mostPieces = Math.ceil(LINE_CELLS / length);
    for (let i = 1; i < length; i++) {
      const [fromX, fromY] = [(x(i - 1) - left) / this.cell, (y(i - 1) - top) / this.cell];
      const [wayX, wayY] = [(x(i) - left) / this.cell - fromX, (y(i) - top) / this.cell - fromY];
      const pieces = Math.min(mostPieces, Math.abs(wayX) + Math.abs(wayY));
      for (let piece = 0; piece < pieces; piece++) {
        const column = Math.floor(fromX + (wayX * piece) / pieces);
        const row = Math.floor(fromY + (wayY * piece) / pieces);
        if (column >= 0 && column < this.columns && row >= 0 && row < this.rows)
          this.cells[row * this.columns + column] ||= LINE;
      }
    }
  }

  /** How many pixels of line a label would cover there; Infinity if it may not stand there. @param {Rectangle} rectangle */
  cost(rectangle) {
    const [left, top, right, bottom] = this.span(rectangle);
    if (!(left >= 0 && top >= 0 && right < this.columns && bottom < this.rows)) return Infinity;
    let covered = 0;
    for (let row = top; row <= bottom; row++) {
      for (let at = row * this.columns + left; at <= row * this.columns + right; at++) {
        if (this.cells[at] === TAKEN) return Infinity;
        covered += this.cells[at];
      }
    }
    return covered * this.cell;
  }
}
