/** Tracking by MediaPipe Pose and Hands, from the studio's own files. */

import type { Hands, Results as HandResults } from "@mediapipe/hands";
import type { Pose, Results as PoseResults } from "@mediapipe/pose";

import { graphics } from "./graphics";
import type { Tracker, Wanted } from "./tracker";
import { type Crop, cropHands } from "./wrists";
import { POINT, type Sighting } from "./wire";

interface Solution<Results> {
  initialize(): Promise<void>;
  setOptions(options: object): void;
  onResults(listener: (results: Results) => void): void;
  send(inputs: { image: HTMLCanvasElement }): Promise<void>;
  reset(): void;
}

type Maker<T> = new (config: { locateFile: (file: string) => string }) => T;

/** A solution is a classic script, which defines a global class and fetches its other files by name. */
async function make<T>(name: "Pose" | "Hands"): Promise<T> {
  const locateFile = (file: string) => `/mediapipe/${name.toLowerCase()}/${file}`;
  await new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: locateFile(`${name.toLowerCase()}.js`) });
    script.onload = resolve;
    script.onerror = () => reject(new Error("The tracker could not be loaded. Is the studio still running?"));
    document.head.append(script);
  });
  return new (Reflect.get(window, name) as Maker<T>)({ locateFile });
}

/** One model, whose results are returned and not called back. */
class Model<Results extends { image: unknown }> {
  private readonly solution: Solution<Results>;
  private results: Results | null = null;

  constructor(solution: Solution<Results>, options: object) {
    this.solution = solution;
    if (graphics() === "none") throw new Error("Tracking needs WebGL 2. Switch it on in the browser's settings.");
    // Without a GPU the models run far faster in WebAssembly than in shaders.
    solution.setOptions({ ...options, useCpuInference: graphics() === "software" });
    solution.onResults((results) => {
      if (results.image instanceof ImageBitmap) results.image.close();
      this.results = results;
    });
  }

  async load(accurate: boolean): Promise<void> {
    this.solution.setOptions({ modelComplexity: accurate ? 1 : 0 });
    await this.solution.initialize();
  }

  async run(image: HTMLCanvasElement): Promise<Partial<Results>> {
    await this.solution.send({ image });
    const results = this.results;
    this.results = null;
    return results ?? {};
  }

  reset(): void {
    this.solution.reset();
  }
}

function bodyOf({ poseLandmarks, poseWorldLandmarks }: Partial<PoseResults>): Float32Array | null {
  if (!poseLandmarks?.length || !poseWorldLandmarks?.length) return null;
  const points = new Float32Array(poseLandmarks.length * POINT);
  poseWorldLandmarks.forEach(({ x, y, z }, index) => {
    const seen = poseLandmarks[index];
    points.set([x, y, z, seen?.x ?? NaN, seen?.y ?? NaN, seen?.visibility ?? 1], index * POINT);
  });
  return points;
}

function handsOf(results: Partial<HandResults>, crop: Crop | null): Float32Array[] {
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

export class MediaPipe implements Tracker {
  private pose: Model<PoseResults> | undefined;
  private hands: Model<HandResults> | undefined;
  private readonly tiles = document.createElement("canvas");
  /** The two solutions load through the same globals, and neither may be entered twice, so all work is in one line. */
  private line: Promise<unknown> = Promise.resolve();

  prepare(wanted: Wanted): Promise<void> {
    return this.inLine(() => this.load(wanted));
  }

  track(picture: HTMLCanvasElement, wanted: Wanted): Promise<Sighting> {
    return this.inLine(async () => {
      await this.load(wanted);
      const body = wanted.body && this.pose ? bodyOf(await this.pose.run(picture)) : null;
      const crop = body && wanted.hands ? cropHands(picture, body, this.tiles) : null;
      if (!wanted.hands || !this.hands || (wanted.body && !crop)) return { body, hands: [] };
      return { body, hands: handsOf(await this.hands.run(crop ? this.tiles : picture), crop) };
    });
  }

  reset(): Promise<void> {
    return this.inLine(() => {
      this.pose?.reset();
      this.hands?.reset();
      return Promise.resolve();
    });
  }

  private inLine<T>(work: () => Promise<T>): Promise<T> {
    const done = this.line.then(work);
    this.line = done.catch(() => null);
    return done;
  }

  private async load({ body, hands, accurate }: Wanted): Promise<void> {
    if (body) {
      // Repair smooths with more knowledge, and needs to see the jumps that MediaPipe's filter would smear.
      this.pose ??= new Model<PoseResults>(await make<Pose>("Pose"), { smoothLandmarks: false });
      await this.pose.load(accurate);
    }
    if (hands) {
      this.hands ??= new Model<HandResults>(await make<Hands>("Hands"), { maxNumHands: 2 });
      await this.hands.load(false);
    }
  }
}
