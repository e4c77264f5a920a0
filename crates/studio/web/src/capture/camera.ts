/** A webcam, as a series of pictures with the times at which they were taken. */

import type { Size } from "./wire";

/** One picture. Its canvas is drawn over when the next is asked for. */
export interface TimedImage {
  picture: HTMLCanvasElement;
  /** Seconds. */
  time: number;
}

/** Chromium's, which unlike a video element keeps delivering while the tab is hidden. */
declare const MediaStreamTrackProcessor:
  | (new (init: { track: MediaStreamTrack; maxBufferSize: number }) => { readable: ReadableStream<VideoFrame> })
  | undefined;

/** A camera that gives no frame for this long is stopped without one. */
const STALLED_MILLISECONDS = 3000;

const REFUSALS: Record<string, string> = {
  NotAllowedError: "The camera is blocked. Allow it for this page in the browser's address bar, then try again.",
  NotFoundError: "No camera was found. Plug one in, then try again.",
  NotReadableError: "The camera could not be started. Close any other program that is using it, then try again.",
};

/** `size`, shrunk if need be so that neither side passes `longest`. */
export function within({ width, height }: Size, longest: number): Size {
  const scale = Math.min(1, longest / Math.max(width, height));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

export function paint(canvas: HTMLCanvasElement, image: CanvasImageSource, { width, height }: Size): void {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, width, height);
}

const readable = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

export function pixelsOf(picture: HTMLCanvasElement, size: Size): ImageData | null {
  if (!readable) return null;
  paint(readable.canvas, picture, size);
  return readable.getImageData(0, 0, size.width, size.height);
}

/** Their names are empty until a camera has been allowed. */
export async function listCameras(): Promise<{ id: string; name: string }[]> {
  const devices = isSecureContext ? await navigator.mediaDevices.enumerateDevices() : [];
  const cameras = devices.filter(({ kind, deviceId }) => kind === "videoinput" && deviceId !== "");
  return cameras.map(({ deviceId, label }, index) => ({ id: deviceId, name: label || `Camera ${String(index + 1)}` }));
}

export class Camera {
  private stopped = false;
  /** The frame that has been asked for last. */
  private reading: Promise<unknown> = Promise.resolve();

  private constructor(private readonly track: MediaStreamTrack) {}

  /** Opens the camera with this id, or the usual one if that has gone. It throws a message fit to show. */
  static async open(id: string): Promise<Camera> {
    if (!isSecureContext) throw new Error("A browser gives the camera only to localhost. Open the studio there.");
    const ask = (device: MediaTrackConstraints) =>
      navigator.mediaDevices.getUserMedia({ video: { width: 1280, height: 720, frameRate: 30, ...device } });
    try {
      const stream = await ask(id ? { deviceId: { exact: id } } : {}).catch((error: unknown) => {
        if (id && ["OverconstrainedError", "NotFoundError"].includes((error as Error).name)) return ask({});
        throw error;
      });
      const [track] = stream.getVideoTracks();
      if (track) return new Camera(track);
    } catch (cause) {
      const { name, message } = cause as Error;
      throw new Error(REFUSALS[name] ?? `The camera could not be opened (${message || name}).`, { cause });
    }
    throw new Error(REFUSALS.NotFoundError);
  }

  get id(): string {
    return this.track.getSettings().deviceId ?? "";
  }

  stop(): void {
    this.stopped = true;
    const release = () => {
      this.track.stop();
      this.track.dispatchEvent(new Event("ended"));
    };
    // Chromium loses a frame that is on its way when the track stops, and with it one of the camera's few buffers.
    this.reading.then(release, release);
    setTimeout(release, STALLED_MILLISECONDS);
  }

  /** Always the newest picture, of at most `longest` pixels a side. It ends at `stop`, and throws if the camera goes. */
  async *images(longest: () => number): AsyncGenerator<TimedImage> {
    const picture = document.createElement("canvas");
    let start: number | undefined;
    for await (const { image, size, time } of this.frames()) {
      if (this.stopped) return;
      paint(picture, image, within(size, longest()));
      if (!(image instanceof HTMLVideoElement)) image.close();
      yield { picture, time: time - (start ??= time) };
    }
    if (!this.stopped) throw new Error("The camera has stopped. Check its cable, then try again.");
  }

  private async *frames(): AsyncGenerator<{ image: VideoFrame | HTMLVideoElement; size: Size; time: number }> {
    if (typeof MediaStreamTrackProcessor === "undefined") {
      yield* this.played();
      return;
    }
    const reader = new MediaStreamTrackProcessor({ track: this.track, maxBufferSize: 1 }).readable.getReader();
    while (!this.stopped) {
      const { value: image } = await (this.reading = reader.read());
      if (!image) return;
      try {
        yield { image, size: { width: image.displayWidth, height: image.displayHeight }, time: image.timestamp / 1e6 };
      } finally {
        image.close();
      }
    }
  }

  private async *played(): AsyncGenerator<{ image: HTMLVideoElement; size: Size; time: number }> {
    const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
    video.srcObject = new MediaStream([this.track]);
    let wake: (time: number | null) => void = () => undefined;
    this.track.addEventListener("ended", () => wake(null));
    await video.play();
    while (this.track.readyState === "live") {
      const time = await new Promise<number | null>((resolve) => {
        wake = resolve;
        video.requestVideoFrameCallback((now, { captureTime }) => resolve((captureTime ?? now) / 1000));
      });
      if (time !== null) yield { image: video, size: { width: video.videoWidth, height: video.videoHeight }, time };
    }
  }
}
