/** Tracking by MediaPipe Hands, from the studio's own files. */

import type { Hands, HandsConfig, Results } from "@mediapipe/hands";

import { graphics } from "./graphics";
import { type Crop, cropHands } from "./wrists";
import { POINT } from "./wire";

/** It is a classic script, which defines a global class and fetches its other files by name. */
async function load(): Promise<Hands> {
  if (graphics() === "none") throw new Error("Tracking hands needs WebGL 2. Switch it on in the browser's settings.");
  const locateFile = (file: string) => `/mediapipe/hands/${file}`;
  await new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: locateFile("hands.js") });
    script.onload = resolve;
    script.onerror = () => reject(new Error("The tracker could not be loaded. Is the studio still running?"));
    document.head.append(script);
  });
  const hands = new (Reflect.get(window, "Hands") as new (config: HandsConfig) => Hands)({ locateFile });
  // Without a GPU the models run far faster in WebAssembly than in shaders.
  const options = { maxNumHands: 2, modelComplexity: 0, useCpuInference: graphics() === "software" } as const;
  hands.setOptions(options);
  await hands.initialize();
  return hands;
}

function handsOf(results: Partial<Results>, crop: Crop | null): Float32Array[] {
  return (results.multiHandLandmarks ?? []).slice(0, 2).map((hand, which) => {
    const points = new Float32Array(hand.length * POINT);
    const restore = crop?.restorer(hand[0]?.x ?? 0);
    hand.forEach(({ x, y, z }, index) => {
      const world = results.multiHandWorldLandmarks?.[which]?.[index];
      points.set(
        [world?.x ?? NaN, world?.y ?? NaN, world?.z ?? NaN, ...(restore?.(x, y, z) ?? [x, y, z])],
        index * POINT,
      );
    });
    return points;
  });
}

export class HandTracker {
  private hands: Hands | undefined;
  private readonly tiles = document.createElement("canvas");
  /** The solution may not be entered twice, so all work is in one line. */
  private line: Promise<unknown> = Promise.resolve();

  /** Loads the models, and forgets the hands that it was following. */
  prepare(): Promise<void> {
    return this.inLine((hands) => Promise.resolve(hands.reset()));
  }

  /** The hands in the whole picture, or those at the wrists of `body`. */
  track(picture: HTMLCanvasElement, body: Float32Array | null): Promise<Float32Array[]> {
    return this.inLine(async (hands) => {
      const crop = body && cropHands(picture, body, this.tiles);
      let found: Float32Array[] = [];
      hands.onResults((results) => {
        if (results.image instanceof ImageBitmap) results.image.close();
        found = handsOf(results, crop);
      });
      if (crop || !body) await hands.send({ image: crop ? this.tiles : picture });
      return found;
    });
  }

  private inLine<T>(work: (hands: Hands) => Promise<T>): Promise<T> {
    const done = this.line.then(async () => work((this.hands ??= await load())));
    this.line = done.catch(() => null);
    return done;
  }
}
