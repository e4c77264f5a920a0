/** Cuts the hands out of a picture of a whole body, in which they are too small for the hand detector. */

import { POINT } from "./wire";

/** Pixels on a tile's side. */
const TILE = 256;
/** The wrist, little and index knuckles, elbow and shoulder, on the left and the right. */
const ARMS = [
  [15, 17, 19, 13, 11],
  [16, 18, 20, 14, 12],
] as const;
/** A tile's side, in the longest of the arms' bones. A hand is about 0.7 of one. */
const SIDE_IN_BONES = 1.7;
const LEAST_VISIBILITY = 0.3;

export interface Crop {
  /** For a hand whose wrist is at this share of the tiles' width: takes its points back to the picture. */
  restorer(wrist: number): (u: number, v: number, depth: number) => [number, number, number];
}

/** Draws a square around each hand of `body` onto `tiles`, side by side. It gives null if neither is in sight. */
export function cropHands(picture: HTMLCanvasElement, body: Float32Array, tiles: HTMLCanvasElement): Crop | null {
  const { width, height } = picture;
  const x = (point: number) => (body[point * POINT + 3] ?? 0) * width;
  const y = (point: number) => (body[point * POINT + 4] ?? 0) * height;
  const span = (from: number, to: number) => Math.hypot(x(from) - x(to), y(from) - y(to));
  const bones = ARMS.flatMap(([wrist, , , elbow, shoulder]) => [span(wrist, elbow), span(elbow, shoulder)]);
  const side = SIDE_IN_BONES * Math.max(...bones, span(11, 12) * 0.75);
  const squares = ARMS.map(([wrist, little, index]) => ({
    left: (x(little) + x(index) - side) / 2,
    top: (y(little) + y(index) - side) / 2,
    visible: (body[wrist * POINT + 5] ?? 0) >= LEAST_VISIBILITY,
  }));
  const context = tiles.getContext("2d");
  if (!context || !(side >= 1) || !squares.some(({ visible }) => visible)) return null;
  if (tiles.width !== 2 * TILE) Object.assign(tiles, { width: 2 * TILE, height: TILE });
  context.fillRect(0, 0, 2 * TILE, TILE);
  squares.forEach(({ left, top, visible }, tile) => {
    if (visible) context.drawImage(picture, left, top, side, side, tile * TILE, 0, TILE, TILE);
  });
  return {
    restorer(wrist) {
      const tile = wrist < 0.5 ? 0 : 1;
      const { left = 0, top = 0 } = squares[tile] ?? {};
      return (u, v, depth) => [
        (left + (2 * u - tile) * side) / width,
        (top + v * side) / height,
        (2 * depth * side) / width,
      ];
    },
  };
}
