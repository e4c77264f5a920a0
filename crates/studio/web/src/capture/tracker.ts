/** Finds a body, with the studio's tracker, and hands, in the page. */

import { BodyTracker } from "./body";
import type { Shot } from "./camera";
import type { HandTracker } from "./mediapipe";
import type { Sighting } from "./wire";

export interface Wanted {
  body: boolean;
  hands: boolean;
  /** The larger and slower model of the body. */
  accurate: boolean;
}

const bodies = new BodyTracker();
let hands: Promise<HandTracker> | undefined;

/** Nothing of it is loaded before the first call. */
function handTracker(): Promise<HandTracker> {
  return (hands ??= import("./mediapipe").then(({ HandTracker }) => new HandTracker()));
}

/** Loads what `wanted` needs, and forgets whom it was following. It throws a message fit to show. */
export async function prepare(wanted: Wanted): Promise<void> {
  if (wanted.body) bodies.reset();
  if (wanted.hands) await (await handTracker()).prepare();
}

/** Calls must not overlap. */
export async function track({ picture, time }: Shot, wanted: Wanted): Promise<Sighting> {
  const body = wanted.body ? await bodies.track(picture, time, wanted.accurate) : null;
  if (!wanted.hands || (wanted.body && !body)) return { body, hands: [] };
  return { body, hands: await (await handTracker()).track(picture, body) };
}
