import { LoaderCircle, Video, VideoOff, type IconNode } from "lucide";
import { Signal } from "../state/signal";
import { button, emptyState, iconButton, row, select } from "../ui/controls";
import { h, type Child } from "../ui/dom";
import { messageOf } from "../ui/messages";
import { Camera, listCameras, type TimedImage } from "./camera";
import type { Monitor } from "./monitor";
import { remembered } from "./preferences";

/** The frames over which the rate is measured. */
const RATE_FRAMES = 20;
const chosen = remembered("camera", { id: "" });

export interface FeedOptions {
  /** What to tell someone whose camera is off. */
  invitation: string;
  /** What else they can do. */
  alternative: () => Child;
  /** The longest side of a picture, in pixels. */
  longest: () => number;
  /** Comes before the first picture. */
  prepare: () => void;
  /** The next picture waits for it. */
  take: (image: TimedImage) => Promise<void>;
}

export function waiting(title: string, text: string): HTMLElement {
  const element = emptyState(LoaderCircle, title, text);
  element.classList.add("waiting");
  return element;
}

/** The choice of camera, and the loop that hands on its pictures. */
export class Feed {
  /** After it starts or stops, and each picture. */
  readonly changed = new Signal();
  readonly element: HTMLElement;
  private readonly choice = select("Camera", [["", "Default"]], (id) => {
    chosen.id = id;
    if (this.run) this.start();
  });
  private readonly off = iconButton(VideoOff, "Stop the camera", () => this.stop());
  private run: AbortController | null = null;
  private times: number[] = [];

  constructor(
    private readonly monitor: Monitor,
    private readonly options: FeedOptions,
  ) {
    this.element = row(this.choice.element, this.off);
    if (isSecureContext) navigator.mediaDevices.addEventListener("devicechange", () => void this.list());
    void this.list();
    this.stop();
  }

  /** Whether pictures are coming. */
  get live(): boolean {
    return this.times.length > 0;
  }

  get started(): boolean {
    return this.run !== null;
  }

  /** Pictures a second. */
  get rate(): number {
    return (this.times.length - 1) / ((this.times.at(-1) ?? 0) - (this.times[0] ?? 0)) || 0;
  }

  lock(locked: boolean): void {
    this.choice.disable(locked);
  }

  start(): void {
    this.end();
    const run = (this.run = new AbortController());
    this.off.disabled = false;
    this.changed.emit();
    this.follow(run.signal).catch((error: unknown) => {
      if (!run.signal.aborted) this.endWith(VideoOff, "No picture", messageOf(error), "Try again");
    });
  }

  stop(): void {
    this.endWith(Video, "The camera is off", this.options.invitation, "Start the camera");
  }

  /** Ends the pictures, and says why beside a button that starts them again. */
  private endWith(shape: IconNode, title: string, text: string, label: string): void {
    this.end();
    const start = button(label, () => this.start(), { kind: "primary" });
    const actions = h("div", "row actions", start, this.options.alternative());
    this.monitor.explain(emptyState(shape, title, text, actions));
    this.changed.emit();
  }

  private end(): void {
    this.run?.abort();
    this.run = null;
    this.times = [];
    this.off.disabled = true;
  }

  private async list(): Promise<void> {
    const cameras = await listCameras().catch(() => []);
    if (cameras.length > 0) this.choice.offer(cameras.map(({ id, name }) => [id, name]));
    if (cameras.some(({ id }) => id === chosen.id)) this.choice.set(chosen.id);
  }

  private async follow(signal: AbortSignal): Promise<void> {
    const stopped = () => signal.aborted;
    this.monitor.explain(waiting("Starting the camera", "Allow it, if the browser asks."));
    const camera = await Camera.open(chosen.id);
    signal.addEventListener("abort", () => camera.stop());
    try {
      if (stopped()) return;
      chosen.id = camera.id;
      void this.list();
      this.monitor.explain(waiting("Loading the tracker", "It runs on this computer. No picture leaves it."));
      this.options.prepare();
      for await (const image of camera.images(this.options.longest)) {
        await this.options.take(image);
        if (stopped()) return;
        this.times = [...this.times.slice(-RATE_FRAMES), image.time];
        this.changed.emit();
      }
    } finally {
      camera.stop();
    }
  }
}
