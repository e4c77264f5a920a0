/**
 * The page's side of the studio's routes, which docs/studio-api.md lists.
 *
 * The server holds documents and characters. An edit is a `Recipe`, which is plain data, so undo is a stack of them.
 * Space is in metres, Y up, facing +Z. "Document seconds" count from the first frame of the untrimmed document.
 */

export const API = "/api/v1";

export type Vec3 = [number, number, number];

/** A guess or a warning. `text` may quote a user's file: show it as text, never as HTML. */
export interface Note {
  text: string;
  warning: boolean;
}

export interface DocumentInfo {
  id: string;
  name: string;
  origin: "example" | "file" | "recording";
  /** Points from a sensor, or a clip on a skeleton. */
  kind: "take" | "clip";
  frames: number;
  seconds: number;
  /** Repair, age and another character need a humanoid. */
  humanoid: boolean;
  /** Everyone in its file. Upload it again with `person` to get another. */
  people: string[];
  /** Every clip in its file. Upload it again with `clip` to get another. */
  clips: string[];
  /** Where a recording lies on disk. */
  path: string | null;
  notes: Note[];
  /** The latest one that `keepRecipe` stored, or else a fitting start. */
  recipe: Recipe;
}

export interface CharacterInfo {
  id: string;
  name: string;
  vrm: boolean;
  humanoid: boolean;
}

export interface ExportFormat {
  extension: string;
  description: string;
}

export interface Session {
  version: string;
  /** Oldest first. */
  documents: DocumentInfo[];
  characters: CharacterInfo[];
  /** The document that was last added or given a recipe. */
  current: string | null;
  /** The extensions that `upload` reads, without dots. */
  reads: string[];
  writes: ExportFormat[];
  uploadLimit: number;
  recordingsFolder: string;
}

/** A stretch that is marked good (left as the sensor gave it) or bad (replaced). */
export interface Mark {
  good: boolean;
  /** Names from `Inspection.joints`. With none, all. */
  joints: string[];
  /** Document seconds. */
  start: number;
  end: number;
}

export interface RepairSettings {
  /** When off, points are only solved and a clip is left alone. */
  on: boolean;
  /** From 0 to 2. */
  strength: number;
  marks: Mark[];
}

/** Moves a joint by IK. Make one with `reachKey`. It follows changes of trim, age and character. */
export interface ReachKey {
  joint: string;
  /** Document seconds. */
  time: number;
  /** Holds the joint in that place until then. */
  until?: number | null;
  /** From where the joint is without keys, in metres at the performer's size. */
  offset: Vec3;
}

/** What happens at `from` will happen at `to`, both on the document's clock. Make one with `retimeKey`. */
export interface RetimeKey {
  from: number;
  to: number;
}

/** The stages run in the order of these fields. Each is cached, and the warp is last, so a drag costs only the warp. */
export interface Recipe {
  version: 1;
  repair: RepairSettings;
  /** Document seconds. */
  trim: { start: number; end: number } | null;
  /** `weight` is the other document's share, from 0 to 1. That one is repaired if it is points. */
  blend: { document: string; weight: number } | null;
  /** Octave bands, slowest first. There are six at first, which meet at 0.5, 1, 2, 4 and 8 Hz. 1 changes nothing. */
  gains: number[];
  /** Years, from 2 to 20. */
  age: number | null;
  /** From 0 to 1. */
  childlike: number;
  /** With none, the document's own skin, or else the mannequin. */
  character: string | null;
  warp: { reach: ReachKey[]; retime: RetimeKey[]; falloff: number; plantFeet: boolean };
}

export interface JointInfo {
  name: string;
  parent: number | null;
  /** Such as `LeftHand`. */
  humanoid: string | null;
  /** Its node in the skin's GLB: `await gltf.parser.getDependency("node", node)`. */
  node: number;
  /** Set the node's scale to this. It changes with age, while the skin's URL may not. */
  scale: Vec3;
}

/** A skin, and how to drive it. */
export interface Figure {
  /** A GLB or VRM. Load it again only when this URL changes, and ignore its animation. */
  skin: string;
  /** Parents first. */
  joints: JointInfo[];
  /** Scale the GLB's scene by this. Do not turn it, not even a VRM 0: the poses do that. */
  sceneScale: number;
  vrm: boolean;
}

/** What became of one of `Recipe.warp.reach`. */
export interface ReachOutcome {
  /** Seconds in the result. */
  time: number;
  /** The goal, in the world. */
  position: Vec3;
  /** Metres from the joint to the goal. */
  distance: number;
  met: boolean;
  outOfReach: boolean;
}

export interface Spectrum {
  /** Hertz between entries. The first is at zero. */
  step: number;
  /** Of all rotations together, in degrees, before the gains. */
  amplitudes: number[];
  /** Where the bands of `Recipe.gains` meet, in hertz. */
  edges: number[];
}

export interface Result {
  figure: Figure;
  frames: number;
  frameTime: number;
  notes: Note[];
  /** One for each reach key. It is null if the key lies outside the trim. */
  reach: (ReachOutcome | null)[];
  /** For each retime key, its seconds in the result, or null likewise. */
  retime: (number | null)[];
  spectrum: Spectrum;
  /** Before the warp, document second `t` is at `(t - start) * rate`, and lengths are `size` times the performer's. */
  clock: { start: number; rate: number; size: number };
  /** The joints that can be dragged: a name for `ReachKey.joint`, and an index into `figure.joints`. */
  handles: { name: string; joint: number }[];
  /** The extensions that this result can be exported as. */
  exports: string[];
  /** Frame, joint, 7 numbers: the node's own position x, y, z and quaternion x, y, z, w. */
  poses: Float32Array;
  /** For each frame, its document seconds. */
  sourceTimes: Float32Array;
  /** Frame, handle, x y z: where it would be in the world with no reach keys. */
  anchors: Float32Array;
}

export const TRUSTED = 0;
export const REPLACED = 1;
export const UNDETECTED = 2;

/** What repair made of the whole document, untrimmed and unedited. */
export interface Inspection {
  frames: number;
  frameTime: number;
  /** `parent` indexes this list. */
  joints: { name: string; parent: number | null }[];
  /** Each reason for doubt, as a clause such as "it jumped". */
  reasons: string[];
  /** Frame, joint, x y z in the world. NaN where the sensor gave none. */
  before: Float32Array;
  after: Float32Array;
  /** Frame, joint: from 0 to 1. */
  confidence: Float32Array;
  /** Frame, joint: `TRUSTED`, `REPLACED` or `UNDETECTED`. */
  states: Uint8Array;
  /** Frame, joint: an index into `reasons`, or 255 for none. */
  cues: Uint8Array;
}

/** What a file does not say about itself. */
export interface UploadOptions {
  layout?: string;
  person?: string;
  clip?: string;
  fps?: number;
  /** Metres. */
  unit?: number;
}

/** A file with a skin gives a character, one with motion a document, and one with both gives both. */
export interface Uploaded {
  documents: DocumentInfo[];
  characters: CharacterInfo[];
  /** A message for each file that could not be read. If none could, `upload` throws instead. */
  problems: string[];
}

/** The edit, for the command line. */
export interface Script {
  /** Lines for a POSIX shell, in order. */
  commands: string[];
  /** The text of the `keys.toml` that they name. */
  keys: string | null;
  /** One shell script that writes the keys and runs the commands. */
  shell: string;
  /** The files that they read, and where to download each. */
  inputs: { name: string; url: string }[];
}

/** Its message is fit to show. The status is 0 if the server could not be reached. */
export class ApiError extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** Fetches a route under `API`, and throws an `ApiError` for a refusal. */
export async function call(route: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(API + route, init).catch((error: unknown) => {
    if (init.signal?.aborted) throw error;
    throw new ApiError("The studio is not answering. Is `posewright studio` still running?", 0);
  });
  if (response.ok) return response;
  const body = (await response.json().catch(() => ({}))) as { error?: string };
  throw new ApiError(body.error ?? `The studio refused the request (${String(response.status)}).`, response.status);
}

function send(method: string, route: string, body: unknown, signal?: AbortSignal): Promise<Response> {
  const headers = { "content-type": "application/json" };
  return call(route, { method, headers, body: JSON.stringify(body), signal: signal ?? null });
}

/** A packet is a little-endian u32, that many bytes of JSON padded to four, and the arrays that the JSON lists. */
async function unpack<T>(response: Response): Promise<T> {
  const buffer = await response.arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  const { arrays, ...header } = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length))) as {
    arrays: { name: string; type: "f32" | "u8"; offset: number; length: number }[];
  };
  const views = arrays.map((array) => {
    const start = 4 + length + array.offset;
    const view =
      array.type === "f32" ? new Float32Array(buffer, start, array.length) : new Uint8Array(buffer, start, array.length);
    return [array.name, view] as const;
  });
  return { ...header, ...Object.fromEntries(views) } as T;
}

export async function session(): Promise<Session> {
  return (await (await call("/session")).json()) as Session;
}

/** Send together what belongs together: an .amc with its .asf, or a .gltf with its .bin and textures. */
export async function upload(files: File[], options: UploadOptions = {}): Promise<Uploaded> {
  const listed = files.map(({ name, size }) => ({ name, size }));
  const header = new TextEncoder().encode(JSON.stringify({ files: listed, options }));
  const length = new DataView(new ArrayBuffer(4));
  length.setUint32(0, header.length, true);
  const body = new Blob([length.buffer, header, ...files]);
  return (await (await call("/files", { method: "POST", body })).json()) as Uploaded;
}

/** Closes a document. A recording's file stays on disk. */
export async function closeDocument(id: string): Promise<void> {
  await call(`/documents/${id}`, { method: "DELETE" });
}

/** Stores the recipe for the next reload, and makes the document the current one. */
export async function keepRecipe(id: string, recipe: Recipe): Promise<void> {
  await send("PUT", `/documents/${id}/recipe`, recipe);
}

/** During a drag, keep one request in flight, and send the newest recipe when it returns. */
export async function evaluate(id: string, recipe: Recipe, signal?: AbortSignal): Promise<Result> {
  return unpack<Result>(await send("POST", `/documents/${id}/result`, recipe, signal));
}

/** For a humanoid document. With repair off, it still shows what repair would do. */
export async function inspect(id: string, repair: RepairSettings, signal?: AbortSignal): Promise<Inspection> {
  return unpack<Inspection>(await send("POST", `/documents/${id}/inspection`, repair, signal));
}

/** `extension` is one of `Result.exports`. */
export async function exportFile(id: string, recipe: Recipe, extension: string): Promise<Blob> {
  return (await send("POST", `/documents/${id}/export/${extension}`, recipe)).blob();
}

/** The commands that write what `exportFile` gives. */
export async function script(id: string, recipe: Recipe, extension: string): Promise<Script> {
  return (await (await send("POST", `/documents/${id}/script/${extension}`, recipe)).json()) as Script;
}

/** The key that brings `result.handles[handle]` to `position`, in the world, at `frame` of the result. */
export function reachKey(result: Result, frame: number, handle: number, position: Vec3): ReachKey {
  const start = (frame * result.handles.length + handle) * 3;
  const along = (axis: 0 | 1 | 2) => (position[axis] - (result.anchors[start + axis] ?? 0)) / result.clock.size;
  const offset: Vec3 = [along(0), along(1), along(2)];
  return { joint: result.handles[handle]?.name ?? "", time: result.sourceTimes[frame] ?? 0, offset };
}

/** The key that makes the document second `from` (a reach key's `time`, say) happen at `seconds` of the result. */
export function retimeKey(result: Result, from: number, seconds: number): RetimeKey {
  return { from, to: result.clock.start + seconds / result.clock.rate };
}
