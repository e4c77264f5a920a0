/** Keeps an unfinished recording across a reload. */

import type { Frame } from "./wire";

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
  /** The number of the first of `frames`. */
  first: number;
  frames: Frame[];
}

type Stored = Omit<Unfinished, "frames"> & { version: number; frames: string[] };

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

export function unstash(id: string): Unfinished | null {
  try {
    const stored = JSON.parse(localStorage.getItem(PREFIX + id) ?? "null") as Stored | null;
    if (stored?.version !== 1) return null;
    return {
      ...stored,
      frames: stored.frames.map((text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0))),
    };
  } catch {
    return null;
  }
}

export function forget(id: string): void {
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
export async function holding(id: string, work: () => Promise<unknown>): Promise<void> {
  await navigator.locks.request(PREFIX + id, work);
}
