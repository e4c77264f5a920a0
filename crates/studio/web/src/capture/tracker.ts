/** The studio's tracker, which is sent each picture and answers with the landmarks. */

import { pixelsOf, within, type TimedImage } from "./camera";
import { socketUrl } from "./link";
import { pictureFrame, readLandmarks, type Landmarks } from "./wire";

export interface Wanted {
  body: boolean;
  /** With a body, the face as well. */
  hands: boolean;
  /** The larger and slower model of the body. */
  accurate: boolean;
}

/** The longest side of a picture that is sent, in pixels. The body's model sees 256, and only its details gain from more. */
export const LONGEST_SIDE = { usual: 640, detailed: 1024 };

let socket: WebSocket | null = null;

/** Forgets whom it was following. */
export function forget(): void {
  socket?.close();
  socket = null;
}

async function connect({ body, hands, accurate }: Wanted): Promise<WebSocket> {
  const url = socketUrl(`tracker?lite=${String(!accurate)}&details=${String(hands)}&bare=${String(!body)}`);
  if (socket?.url === url && socket.readyState === WebSocket.OPEN) return socket;
  forget();
  const opening = (socket = new WebSocket(url));
  opening.binaryType = "arraybuffer";
  await new Promise((resolve) => (opening.onopen = opening.onclose = resolve));
  return opening;
}

/** Calls must not overlap. It finds nobody while the studio is away, and throws a message fit to show. */
export async function track({ picture, time }: TimedImage, wanted: Wanted): Promise<Landmarks> {
  const open = await connect(wanted);
  const longest = wanted.body && wanted.hands ? LONGEST_SIDE.detailed : LONGEST_SIDE.usual;
  const image = pixelsOf(picture, within(picture, longest));
  if (open.readyState !== WebSocket.OPEN || !image) return readLandmarks(null);
  const answer = await new Promise<string | ArrayBuffer | null>((resolve) => {
    open.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => resolve(data);
    open.onclose = () => resolve(null);
    open.send(pictureFrame(time, image));
  });
  if (typeof answer === "string") throw new Error((JSON.parse(answer) as { text: string }).text);
  return readLandmarks(answer);
}
