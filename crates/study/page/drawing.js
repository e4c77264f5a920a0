// Reads a stimulus and poses it. The layout is described in src/drawing.rs.

/**
 * @typedef {{colour: Float32Array, width: number, height: number, vertices: Float32Array, triangles: Uint32Array,
 *   pixels: Uint8Array}} Mesh
 * @typedef {{frames: number, bones: number, meshes: Mesh[], rest: Float32Array, poses: Float32Array}} Drawing
 */

export const FPS = 30;
/** Numbers for each vertex: position, normal, texture coordinates, four bones and their weights. */
export const VERTEX = 16;
/** From the viewer to the figure, in body heights: a long lens. */
export const DISTANCE = 5;
/** How far the viewer looks down, in radians. */
export const ELEVATION = 0.12;
/** The share of the picture that the study's view fills. */
export const FILL = 0.88;

/**
 * @param {ArrayBuffer} bytes
 * @returns {Drawing}
 */
export function readDrawing(bytes) {
  const numbers = new Float32Array(bytes);
  let at = 0;
  const take = (/** @type {number} */ count) => numbers.subarray(at, (at += count));
  const [frames, bones, meshCount] = take(3);
  const meshes = Array.from({ length: meshCount }, () => {
    const [vertexCount, triangleCount] = take(2);
    const colour = take(3);
    const [width, height] = take(2);
    const vertices = take(vertexCount * VERTEX);
    const triangles = Uint32Array.from(take(triangleCount * 3));
    const pixels = Uint8Array.from([...take(width * height)].flatMap((rgb) => [rgb >> 16, rgb >> 8, rgb, 255]));
    return { colour, width, height, vertices, triangles, pixels };
  });
  return { frames, bones, meshes, rest: take(bones * 3), poses: take(frames * bones * (meshCount ? 7 : 3)) };
}

/**
 * Each bone's position and, for a mannequin, its turn as a unit quaternion.
 * @param {Drawing} drawing
 * @param {number} seconds
 */
export function poseAt({ frames, bones, poses }, seconds) {
  const size = poses.length / frames;
  const stride = size / bones;
  const frame = Math.min(Math.floor(seconds * FPS), frames - 2);
  const share = Math.min(seconds * FPS - frame, 1);
  const pose = poses.slice(frame * size, (frame + 1) * size);
  const next = poses.subarray((frame + 1) * size);
  for (let bone = 0; bone < size; bone += stride) {
    const turn = pose.subarray(bone + 3, bone + stride);
    const sign = turn.reduce((dot, part, i) => dot + part * next[bone + 3 + i], 0) < 0 ? -1 : 1;
    for (let i = 0; i < stride; i++) pose[bone + i] += share * ((i < 3 ? 1 : sign) * next[bone + i] - pose[bone + i]);
    const length = Math.hypot(...turn);
    turn.set(turn.map((part) => part / length));
  }
  return pose;
}
