/**
 * A video file, as a take that the studio tracks, or frame by frame. Nothing is played, so nothing is dropped.
 *
 * Frame by frame, the browser decodes what it can. The rest goes to the server, which has the user's ffmpeg decode it.
 */

import { NOT_ANSWERING } from "../api";
import type { DocumentInfo, Model } from "../types";
import { paint, type TimedImage, within } from "./camera";
import { socketUrl } from "./link";
import type { Job } from "./queue";
import { readPicture } from "./wire";

/** Pixels. More only slows the tracker. */
const LONGEST_SIDE = 1280;
const CHUNK_BYTES = 1 << 20;

export interface VideoImage extends TimedImage {
  /** The share of the video that is done, or 0 if its length is not known. */
  done: number;
}

type Answer =
  | { type: "stored" }
  | { type: "done"; share: number }
  | { type: "end"; warning: string | null }
  | { type: "tracked"; document: DocumentInfo };

async function* inBrowser(file: File): AsyncGenerator<VideoImage> {
  const { BlobSource, CanvasSink, Input, MATROSKA, MP4, QTFF, WEBM } = await import("./demuxer");
  const input = new Input({ source: new BlobSource(file), formats: [MP4, QTFF, WEBM, MATROSKA] });
  try {
    const track = await input.getPrimaryVideoTrack();
    if (!track || !(await track.canDecode())) return;
    const size = within({ width: await track.getDisplayWidth(), height: await track.getDisplayHeight() }, LONGEST_SIDE);
    const end = await track.computeDuration();
    const picture = document.createElement("canvas");
    const sink = new CanvasSink(track, { ...size, fit: "fill", poolSize: 2 });
    let start: number | undefined;
    // Frames before zero are those that an edit list hides.
    for await (const { canvas, timestamp, duration } of sink.canvases(0)) {
      start ??= timestamp;
      paint(picture, canvas, size);
      yield { picture, time: timestamp - start, done: (timestamp + duration - start) / (end - start) || 0 };
    }
  } finally {
    input.dispose();
  }
}

class Dropped extends Error {}

/** A socket's messages, one at a time. */
function inbox(socket: WebSocket): () => Promise<Answer | ArrayBuffer> {
  const queue: (string | ArrayBuffer | null)[] = [];
  let wake = () => undefined as unknown;
  const push = (message: string | ArrayBuffer | null) => {
    queue.push(message);
    wake();
  };
  socket.binaryType = "arraybuffer";
  socket.onopen = push.bind(null, JSON.stringify({ type: "stored" }));
  socket.onclose = push.bind(null, null);
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => push(data);
  return async () => {
    if (queue.length === 0) await new Promise<void>((resolve) => (wake = resolve));
    const message = queue.shift();
    if (!message) throw new Dropped(NOT_ANSWERING);
    const answer =
      typeof message === "string" ? (JSON.parse(message) as Answer | { type: "problem"; text: string }) : message;
    if (!(answer instanceof ArrayBuffer) && answer.type === "problem") throw new Error(answer.text);
    return answer;
  };
}

/** Sends the file, and gives what waits for each message after that. */
async function upload(file: File, socket: WebSocket): Promise<() => Promise<Answer | ArrayBuffer>> {
  const next = inbox(socket);
  await next();
  for (let at = 0; at < file.size; at += CHUNK_BYTES) {
    socket.send(await file.slice(at, at + CHUNK_BYTES).arrayBuffer());
    await next();
  }
  return next;
}

/** Has the studio track the video and keep it as a take. It throws a message fit to show. */
export async function trackWhole(
  { file, signal, progress }: Job,
  choices: { model: Model | null; character: string | null },
): Promise<DocumentInfo> {
  if (file.size === 0) throw new Error("This file is empty.");
  const socket = new WebSocket(socketUrl("video"));
  signal.addEventListener("abort", () => socket.close());
  try {
    const next = await upload(file, socket);
    socket.send(JSON.stringify({ name: file.name, ...choices }));
    for (let frames = 1; ; frames += 1) {
      const answer = await next();
      if (answer instanceof ArrayBuffer) continue;
      if (answer.type === "tracked") return answer.document;
      if (answer.type === "done") progress(frames, answer.share);
      socket.send("next");
    }
  } finally {
    socket.close();
  }
}

async function* onServer(file: File, warn: (text: string) => void): AsyncGenerator<VideoImage> {
  const socket = new WebSocket(socketUrl("video"));
  const [whole, picture] = [document.createElement("canvas"), document.createElement("canvas")];
  try {
    const next = await upload(file, socket);
    socket.send("next");
    for (let done = 0; ;) {
      const answer = await next();
      if (answer instanceof ArrayBuffer) {
        socket.send("next");
        const { time, image } = readPicture(answer);
        Object.assign(whole, { width: image.width, height: image.height }).getContext("2d")?.putImageData(image, 0, 0);
        paint(picture, whole, within(image, LONGEST_SIDE));
        yield { picture, time, done };
      } else if (answer.type === "done") done = answer.share;
      else if (answer.type === "end") {
        if (answer.warning) warn(answer.warning);
        return;
      }
    }
  } finally {
    socket.close();
  }
}

/** It throws a message fit to show, and tells `warn` of damage that did not stop it. */
export async function* videoImages(file: File, warn: (text: string) => void): AsyncGenerator<VideoImage> {
  if (file.size === 0) throw new Error("This file is empty.");
  let given = 0;
  try {
    for await (const image of inBrowser(file)) {
      given += 1;
      yield image;
    }
    if (given > 0) return;
  } catch {
    // Whatever the browser choked on, ffmpeg may read, and if not it gives the better reason.
  }
  // Each new attempt passes over the frames that have been given already. One that gains none is the last.
  for (let stuck = false; ;) {
    const before = given;
    try {
      let frame = 0;
      for await (const image of onServer(file, warn)) {
        if (frame++ < given) continue;
        given += 1;
        yield image;
      }
      return;
    } catch (error) {
      if (!(error instanceof Dropped) || (stuck && given === before)) throw error;
      stuck = given === before;
    }
  }
}
