/** The page's side of the studio's routes. The types of what they take and give are generated, in `types.ts`. */

import type * as Server from "./types";
import type { Added, DocumentInfo, InspectionHeader, Note, ProjectInfo, Read, ResultHeader, Session } from "./types";

export type { CharacterInfo, DocumentInfo, ExportFormat, Figure, Note, Session } from "./types";

export const API = "/api/v1";

export type StepKind = Server.Step["do"];
/** An option that is left out has its default. */
export type StepOf<Kind extends StepKind> = { do: Kind } & Partial<Extract<Server.Step, { do: Kind }>>;
export type Step = { [Kind in StepKind]: StepOf<Kind> }[StepKind];

export interface Result extends ResultHeader {
  /** Frame, joint, 7 numbers: the node's own position x, y, z and quaternion x, y, z, w. */
  poses: Float32Array;
  /** Frame, joint: how many times its size at rest it is. Empty if none changes. */
  swells: Float32Array;
  /** Morph, frame. */
  weights: Float32Array;
  /** For each frame, its seconds in the source. */
  sourceTimes: Float32Array;
  /** Frame, handle, x y z: where it would be in the world with no reach keys. */
  anchors: Float32Array;
}

export const TRUSTED = 0;
export const REPLACED = 1;
export const UNDETECTED = 2;

export interface Inspection extends InspectionHeader {
  /** Frame, joint, x y z in the world. NaN where the sensor gave none. */
  before: Float32Array;
  after: Float32Array;
  /** Frame, joint: where `after` shows in the take's picture, as shares of its width and height. Empty with none. */
  pictured: Float32Array;
  /** Frame, joint: from 0 to 1. */
  confidence: Float32Array;
  /** Frame, joint: `TRUSTED`, `REPLACED` or `UNDETECTED`. */
  states: Uint8Array;
  /** Frame, joint: an index into `reasons`, or 255 for none. */
  cues: Uint8Array;
}

/** Statuses: the server cannot be reached; the page is out of date; a sound change cannot be saved just now. */
export const [LOST, STALE, UNSAVED] = [0, 409, 507];

export const NOT_ANSWERING = "The studio is not answering. Is `posewright studio` still running?";

/** Its message is fit to show. */
class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export function statusOf(error: unknown): number | null {
  return error instanceof ApiError ? error.status : null;
}

async function call(route: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(API + route, init).catch(() => {
    throw new ApiError(NOT_ANSWERING, LOST);
  });
  if (response.ok) return response;
  const body = (await response.json().catch(() => ({}))) as Partial<Note>;
  throw new ApiError(body.text ?? `The studio refused the request (${String(response.status)}).`, response.status);
}

function send(route: string, body: unknown = null): Promise<Response> {
  return call(route, { method: "POST", body: JSON.stringify(body) });
}

function post({ id }: DocumentInfo, route: string, body: unknown): Promise<Response> {
  return send(`/takes/${id}/${route}`, body);
}

async function json<T>(answer: Promise<Response>): Promise<T> {
  return (await (await answer).json()) as T;
}

/** A packet is a little-endian u32, that many bytes of JSON padded to four, and the arrays that the JSON lists. */
async function unpack<T>(answer: Promise<Response>): Promise<T> {
  const buffer = await (await answer).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  const { arrays, ...header } = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length))) as {
    arrays: { name: string; type: "f32" | "u8"; offset: number; length: number }[];
  };
  const views = arrays.map((array) => {
    const View = array.type === "f32" ? Float32Array : Uint8Array;
    return [array.name, new View(buffer, 4 + length + array.offset, array.length)] as const;
  });
  return { ...header, ...Object.fromEntries(views) } as T;
}

/** Null if the revision that is `known` is still the latest. */
export function session(known = ""): Promise<Session | null> {
  return json(call(`/session?known=${known}`));
}

/** Send together what belongs together: an .amc with its .asf, or a .gltf with its .bin and textures. */
export function upload(files: File[], read: Partial<Read>): Promise<Added> {
  const header = new TextEncoder().encode(JSON.stringify({ files: files.map(({ name, size }) => [name, size]), read }));
  const length = new DataView(new ArrayBuffer(4));
  length.setUint32(0, header.length, true);
  const body = new Blob([length.buffer, header, ...files]);
  return json(call("/files", { method: "POST", body }));
}

/** Makes another take of the same file. */
export function readAgain(take: DocumentInfo, read: Partial<Read>): Promise<Added> {
  return json(post(take, "again", read));
}

/** Saves steps that were made from `revision`, and gives their own. */
export function save(take: DocumentInfo, revision: string, steps: Step[], gesture: string | null): Promise<string> {
  return json(post(take, "steps", { revision, steps, gesture }));
}

/** Adds a shot or a set, whose first step names its clips. */
export function compose(steps: Step[]): Promise<Added> {
  return json(send("/takes", steps));
}

export function addExample(): Promise<Added> {
  return json(send("/example"));
}

/** Gives the name of a clip that it has changed. */
export function moveInHistory(way: "undo" | "redo"): Promise<string | null> {
  return json(send(`/${way}`));
}

/** The other projects: the recent ones, and then those in the same folder. */
export function projects(): Promise<ProjectInfo[]> {
  return json(call("/projects"));
}

export async function switchProject(request: { new: string } | { rename: string } | { open: string }): Promise<void> {
  await send("/projects", request);
}

export async function setClosed(take: DocumentInfo, closed: boolean): Promise<void> {
  await post(take, "closed", closed);
}

/** Whether a run of the project writes this export too. */
export async function setOutput(take: DocumentInfo, extension: string, wanted: boolean): Promise<void> {
  await post(take, "output", [extension, wanted]);
}

export async function unlistCharacter(id: string): Promise<void> {
  await call(`/characters/${encodeURIComponent(id)}`, { method: "DELETE" });
}

/** What `steps`, which need not be saved, make of a take, or of one `member` of a set. A `draft` is not checked. */
export function evaluate(take: DocumentInfo, steps: Step[], member: number, draft: boolean): Promise<Result> {
  return unpack(post(take, `result?member=${member}&draft=${String(draft)}`, steps));
}

export function inspect(take: DocumentInfo, steps: Step[]): Promise<Inspection> {
  return unpack(post(take, "inspection", steps));
}

/** It is refused if the take is no longer as described. */
export async function exportFile({ clip, id, revision, inputs }: DocumentInfo, extension: string): Promise<Blob> {
  return (await call(`/export/${encodeURIComponent(clip)}.${extension}?version=${id}-${revision}-${inputs}`)).blob();
}
