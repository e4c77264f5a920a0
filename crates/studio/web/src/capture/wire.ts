/** The frames that the live sockets take. crates/studio/src/live/wire.rs gives their bytes. */

/** Six numbers a point. A body's are x, y, z in metres, u, v as shares of the picture, and its visibility. */
export const POINT = 6;

/** What a tracker found in one picture. */
export interface Landmarks {
  /** MediaPipe's 33 points. */
  body: Float32Array | null;
  /** 21 points each, as a body's but ending in a depth on the scale of u. They are in no order. */
  hands: Float32Array[];
  /** Three points of the head, and then the weights of its expressions. */
  face: Float32Array | null;
}

export interface Size {
  width: number;
  height: number;
}

export type Frame = Uint8Array<ArrayBuffer>;

const HEADER = 20;
const LANDMARKS = 1;
const PICTURE = 2;
const UNNUMBERED = 0xffffffff;

function frame(kind: number, time: number, size: Size, parts: ArrayBufferView[]): Frame {
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.byteLength, HEADER));
  const header = new DataView(bytes.buffer);
  header.setUint8(0, kind);
  header.setUint32(4, UNNUMBERED, true);
  header.setFloat64(8, time, true);
  header.setUint16(16, size.width, true);
  header.setUint16(18, size.height, true);
  let offset = HEADER;
  for (const part of parts) {
    bytes.set(new Uint8Array(part.buffer, part.byteOffset, part.byteLength), offset);
    offset += part.byteLength;
  }
  return bytes;
}

/** `time` is in seconds. */
export function landmarkFrame(time: number, size: Size, { body, hands, face }: Landmarks): Frame {
  const bytes = frame(
    LANDMARKS,
    time,
    size,
    [body, ...hands, face].filter((part) => part !== null),
  );
  bytes.set([body ? 1 : 0, hands.length, face ? 1 : 0], 1);
  return bytes;
}

/** The tracker's answer: the numbers of bodies, hands and faces, and then each of those. */
export function readLandmarks(answer: ArrayBuffer | null): Landmarks {
  const numbers = new Float32Array(answer ?? new ArrayBuffer(0));
  const [bodies = 0, hands = 0, faces = 0] = numbers;
  let end = 3;
  const next = (points: number) => numbers.subarray(end, (end += points * POINT));
  return {
    body: bodies ? next(33) : null,
    hands: Array.from({ length: hands }, () => next(21)),
    face: faces ? numbers.subarray(end) : null,
  };
}

export function pictureFrame(time: number, image: ImageData): Frame {
  return frame(PICTURE, time, image, [image.data]);
}

export function readPicture(buffer: ArrayBuffer): { time: number; image: ImageData } {
  const header = new DataView(buffer);
  const image = new ImageData(new Uint8ClampedArray(buffer, HEADER), header.getUint16(16, true));
  return { time: header.getFloat64(8, true), image };
}

/** Makes a frame part of the open recording. */
export function numberOf(bytes: Frame): number {
  return new DataView(bytes.buffer, bytes.byteOffset).getUint32(4, true);
}

export function setNumber(bytes: Frame, number: number): void {
  new DataView(bytes.buffer, bytes.byteOffset).setUint32(4, number, true);
}
