/**
 * Keeps an unfinished recording across a reload.
 *
 * Frames that wait for the server go to IndexedDB. A closing page cannot wait for that, so its last few, and what the
 * recording is, go to local storage.
 */

import { type Frame, numberOf } from "./wire";

const PREFIX = "posewright.take.";
/** Browsers store about five million characters for a page. */
const MOST_CHARACTERS = 4_000_000;

/** A recording, and those of its frames that the server has not acknowledged. */
export interface Unfinished {
  route: string;
  session: string;
  settings: unknown;
  id: string;
  name: string;
  /** Seconds to trim from its end. */
  cut: number;
  /** The number of the first frame that the server lacks. */
  first: number;
  frames: Frame[];
}

type Stored = Omit<Unfinished, "frames"> & { version: number; frames: string[] };

let database: Promise<IDBDatabase> | undefined;

/** Runs one request on the frames, whose keys are a recording's id and a number. It gives null if it fails. */
async function onFrames<Value>(ask: (frames: IDBObjectStore) => IDBRequest<Value>): Promise<Value | null> {
  database ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open("posewright");
    opening.onupgradeneeded = () => opening.result.createObjectStore("frames");
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = reject;
  });
  const transaction = await database.then((opened) => opened.transaction("frames", "readwrite")).catch(() => null);
  if (!transaction) return null;
  const request = ask(transaction.objectStore("frames"));
  return new Promise((resolve) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => resolve(null);
  });
}

const framesFrom = (id: string, first: number) => IDBKeyRange.bound([id, first], [id, Infinity]);

/** Says whether the frame has been stored. */
export async function spill(id: string, frame: Frame): Promise<boolean> {
  return (await onFrames((frames) => frames.put(frame, [id, numberOf(frame)]))) !== null;
}

function encode(bytes: Frame): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += 0x2000) text += String.fromCharCode(...bytes.subarray(at, at + 0x2000));
  return btoa(text);
}

/** Stores as many of its frames as fit, and says whether all did. */
export function stash(take: Unfinished): boolean {
  const frames: string[] = [];
  let room = MOST_CHARACTERS;
  for (const frame of take.frames) {
    room -= (frame.length * 4) / 3 + 8;
    if (room < 0) break;
    frames.push(encode(frame));
  }
  try {
    localStorage.setItem(PREFIX + take.id, JSON.stringify({ ...take, version: 1, frames } satisfies Stored));
    return frames.length === take.frames.length;
  } catch {
    return false;
  }
}

export async function unstash(id: string): Promise<Unfinished | null> {
  try {
    const stored = JSON.parse(localStorage.getItem(PREFIX + id) ?? "null") as Stored | null;
    if (stored?.version !== 1) return null;
    const last = stored.frames.map((text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0)));
    const spilled = await onFrames((frames) => frames.getAll(framesFrom(id, stored.first)) as IDBRequest<Frame[]>);
    return { ...stored, frames: [...(spilled ?? []), ...last].sort((a, b) => numberOf(a) - numberOf(b)) };
  } catch {
    return null;
  }
}

export function forget(id: string): void {
  void onFrames((frames) => frames.delete(framesFrom(id, 0)));
  try {
    localStorage.removeItem(PREFIX + id);
  } catch {
    // A browser that stores nothing has nothing to forget.
  }
}

export function stashed(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : []));
  } catch {
    return [];
  }
}

/** Runs `work` once no other tab holds this recording. A tab's hold ends with the tab. */
export function holding(id: string, work: () => Promise<unknown>): Promise<unknown> {
  return navigator.locks.request(PREFIX + id, work);
}
