// Plays a stimulus over and over on a canvas.

import { DISTANCE, ELEVATION, FILL, FPS, poseAt } from "./drawing.js";
import { mannequinPainter } from "./mannequin.js";

/**
 * @typedef {import("./drawing.js").Drawing} Drawing
 * @typedef {(drawing: Drawing | null, pose: Float32Array) => void} Painter With no drawing it clears the picture.
 */

/** The blank between repeats, in seconds, which keeps the jump back to the start from looking like motion. */
const GAP = 0.5;
/** In body heights. */
const LIGHT_RADIUS = 0.014;
const MOST_PIXELS = 1200;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number} view
 * @returns {Painter}
 */
function lightsPainter(canvas, view) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("This browser cannot draw the motions. Try another.");
  return (drawing, pose) => {
    const middle = canvas.width / 2;
    const scale = (canvas.width * FILL) / view;
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.fillStyle = "#fff";
    for (let at = 0; drawing && at < pose.length; at += 3) {
      const [x, y, z] = [pose[at], pose[at + 1] - view / 2, pose[at + 2]];
      const up = y * Math.cos(ELEVATION) - z * Math.sin(ELEVATION);
      const near = DISTANCE / (DISTANCE - y * Math.sin(ELEVATION) - z * Math.cos(ELEVATION));
      pen.beginPath();
      pen.arc(middle + x * near * scale, middle - up * near * scale, LIGHT_RADIUS * scale, 0, 2 * Math.PI);
      pen.fill();
    }
  };
}

export class Stage {
  paused = false;
  /** @type {Drawing | null} */
  #drawing = null;
  #seconds = 0;
  #canvas;
  #paint;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./server.js").Settings} study
   */
  constructor(canvas, { look, view }) {
    this.#canvas = canvas;
    this.#paint = (look === "mannequin" ? mannequinPainter : lightsPainter)(canvas, view);
    let last = 0;
    const tick = (/** @type {number} */ now) => {
      if (this.#drawing) this.#advance(this.#drawing, this.paused ? 0 : (now - last) / 1000);
      last = now;
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }

  /** @param {Drawing | null} drawing */
  show(drawing) {
    this.#drawing = drawing;
    this.#seconds = 0;
    this.#paint(null, new Float32Array());
  }

  /**
   * @param {Drawing} drawing
   * @param {number} step Real time, so that a slow screen drops frames and keeps the tempo.
   */
  #advance(drawing, step) {
    const duration = (drawing.frames - 1) / FPS;
    this.#seconds = (this.#seconds + step) % (duration + GAP);
    const pixels = Math.min(Math.round(this.#canvas.clientWidth * devicePixelRatio), MOST_PIXELS);
    if (this.#canvas.width !== pixels || this.#canvas.height !== pixels) {
      this.#canvas.width = this.#canvas.height = pixels;
    }
    this.#paint(this.paused || this.#seconds <= duration ? drawing : null, poseAt(drawing, this.#seconds));
  }
}
