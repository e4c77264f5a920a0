/** All that the page knows of pose and hand detection. Another detector needs only another `Tracker`. */

import type { Sighting } from "./wire";

export interface Wanted {
  body: boolean;
  hands: boolean;
  /** The larger and slower model of the body. */
  accurate: boolean;
}

export interface Tracker {
  /** Loads what `wanted` needs. It throws a message fit to show. */
  prepare(wanted: Wanted): Promise<void>;
  /** Calls must not overlap. */
  track(picture: HTMLCanvasElement, wanted: Wanted): Promise<Sighting>;
  /** Forgets whom it was following, before an unrelated picture. */
  reset(): Promise<void>;
}

let shared: Promise<Tracker> | undefined;

/** The page's one tracker. Nothing of it is loaded before the first call. */
export function tracker(): Promise<Tracker> {
  shared ??= import("./mediapipe").then(({ MediaPipe }) => new MediaPipe());
  return shared;
}
