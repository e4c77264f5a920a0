/** The studio's own tracker of bodies, which is sent each picture and answers with the landmarks. */

import { paint, within } from "./camera";
import { socketUrl } from "./link";
import { pictureFrame } from "./wire";

/** The longest side of a picture that is sent, in pixels. The tracker's models see 256. */
const LONGEST_SIDE = 640;

export class BodyTracker {
  private socket: WebSocket | null = null;
  private readonly canvas = document.createElement("canvas");
  private isAccurate = true;

  /** Forgets whom it was following. */
  reset(): void {
    this.socket?.close();
    this.socket = null;
  }

  /** It gives null for nobody, and while the studio is away. It throws a message fit to show. */
  async track(picture: HTMLCanvasElement, time: number, accurate: boolean): Promise<Float32Array | null> {
    if (accurate !== this.isAccurate || this.socket?.readyState !== WebSocket.OPEN) await this.connect(accurate);
    const { socket } = this;
    const image = this.pixels(picture);
    if (socket?.readyState !== WebSocket.OPEN || !image) return null;
    const answer = await new Promise<string | ArrayBuffer | null>((resolve) => {
      socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => resolve(data);
      socket.onclose = () => resolve(null);
      socket.send(pictureFrame(time, image));
    });
    if (typeof answer === "string") throw new Error((JSON.parse(answer) as { text: string }).text);
    return answer?.byteLength ? new Float32Array(answer) : null;
  }

  private async connect(accurate: boolean): Promise<void> {
    this.reset();
    const socket = new WebSocket(socketUrl(`tracker?lite=${String(!accurate)}`));
    socket.binaryType = "arraybuffer";
    [this.socket, this.isAccurate] = [socket, accurate];
    await new Promise((resolve) => (socket.onopen = socket.onclose = resolve));
  }

  private pixels(picture: HTMLCanvasElement): ImageData | undefined {
    const context = this.canvas.getContext("2d", { willReadFrequently: true });
    paint(this.canvas, picture, within(picture, LONGEST_SIDE));
    return context?.getImageData(0, 0, this.canvas.width, this.canvas.height);
  }
}
