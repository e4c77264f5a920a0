import { clamp, fill, h } from "../ui/dom";
import { paint } from "./camera";
import { POINT, type Landmarks } from "./wire";

/** MediaPipe's points, joined. */
const BODY_LINES = [
  [15, 13, 11, 12, 14, 16],
  [11, 23, 24, 12],
  [23, 25, 27, 29, 31, 27],
  [24, 26, 28, 30, 32, 28],
];
const HAND_LINES = [
  [0, 1, 2, 3, 4],
  [0, 5, 6, 7, 8],
  [9, 10, 11, 12],
  [13, 14, 15, 16],
  [0, 17, 18, 19, 20],
  [5, 9, 13, 17],
];
/** Pixels on a side of the square whose mean is a picked colour. */
const SAMPLE_SIDE = 5;

/** The camera's picture, and what is drawn and said over it. */
export class Monitor {
  readonly element: HTMLElement;
  /** Large over the picture, for someone across the room. */
  readonly countdown = h("div", { class: "overlay countdown", role: "timer", "aria-label": "Countdown", hidden: true });
  /** Gets the colour under a click on the picture. */
  onPick: ((colour: [number, number, number]) => void) | null = null;
  private readonly picture = h("canvas", "picture");
  private readonly drawing = h("canvas", "picture");
  private readonly cover = h("div");
  private readonly notice = h("p", { class: "overlay notice", role: "status", hidden: true });

  constructor(label: string) {
    const attributes = { class: "view monitor", role: "group", "aria-label": label };
    const layers = [this.picture, this.drawing, h("span", "caption", label), this.notice, this.countdown, this.cover];
    this.element = h("div", attributes, ...layers);
    this.element.onclick = (event) => this.pick(event);
  }

  set mirrored(mirrored: boolean) {
    this.element.classList.toggle("mirrored", mirrored);
  }

  /** Shows `content` in place of the picture, until the next one. */
  explain(content: HTMLElement): void {
    fill(this.cover, content);
    this.element.classList.add("covered");
    this.say("");
  }

  /** A line over the picture. An empty one hides it. */
  say(text: string): void {
    if (this.notice.textContent !== text) this.notice.textContent = text;
    this.notice.hidden = text === "";
  }

  show(picture: HTMLCanvasElement): void {
    this.element.classList.remove("covered");
    this.cover.replaceChildren();
    paint(this.picture, picture, picture);
  }

  /** Replaces what is drawn over the picture. `work` draws in the picture's pixels, of which `unit` make one on screen. */
  draw(work: (context: CanvasRenderingContext2D, unit: number) => void): void {
    const scale = this.scale * devicePixelRatio;
    const size = { width: Math.round(this.picture.width * scale), height: Math.round(this.picture.height * scale) };
    if (this.drawing.width !== size.width || this.drawing.height !== size.height) Object.assign(this.drawing, size);
    const context = this.drawing.getContext("2d");
    if (!context || scale === 0) return;
    context.reset();
    context.scale(scale, scale);
    context.lineCap = context.lineJoin = "round";
    work(context, 1 / this.scale);
  }

  /** Draws what the tracker saw. */
  outline({ body, hands }: Landmarks): void {
    const { width, height } = this.picture;
    this.draw((context, unit) => {
      const trace = (points: Float32Array, lines: number[][]) => {
        for (const line of lines) {
          line.forEach((point, index) => {
            const [x, y] = [(points[point * POINT + 3] ?? 0) * width, (points[point * POINT + 4] ?? 0) * height];
            if (index === 0) context.moveTo(x, y);
            else context.lineTo(x, y);
          });
        }
      };
      if (body) trace(body, BODY_LINES);
      for (const hand of hands) trace(hand, HAND_LINES);
      Object.assign(context, { strokeStyle: "rgb(0 0 0 / 45%)", lineWidth: 3.5 * unit }).stroke();
      Object.assign(context, { strokeStyle: "white", lineWidth: 1.5 * unit }).stroke();
    });
  }

  /** Pixels on screen for one of the picture. */
  private get scale(): number {
    return Math.min(this.element.clientWidth / this.picture.width, this.element.clientHeight / this.picture.height);
  }

  private pick({ clientX, clientY }: MouseEvent): void {
    if (!this.onPick || this.element.classList.contains("covered")) return;
    const [box, { width, height }] = [this.element.getBoundingClientRect(), this.picture];
    const side = this.element.classList.contains("mirrored") ? -1 : 1;
    const x = width / 2 + (side * (clientX - box.left - box.width / 2)) / this.scale;
    const y = height / 2 + (clientY - box.top - box.height / 2) / this.scale;
    if (x < 0 || y < 0 || x > width || y > height) return;
    const corner = (at: number, end: number) => clamp(Math.round(at - SAMPLE_SIDE / 2), 0, end - SAMPLE_SIDE);
    const pixels = this.picture
      .getContext("2d")
      ?.getImageData(corner(x, width), corner(y, height), SAMPLE_SIDE, SAMPLE_SIDE);
    const sum = (channel: number) =>
      pixels?.data.reduce((total, value, at) => total + (at % 4 === channel ? value : 0), 0);
    const mean = (channel: number) => Math.round((sum(channel) ?? 0) / SAMPLE_SIDE ** 2);
    this.onPick([mean(0), mean(1), mean(2)]);
  }
}
