import type { Player } from "../state/player";
import { Signal } from "../state/signal";
import { bareButton, clamp, CLICK_PIXELS, drag, h, refill, type Child } from "../ui/dom";
import { faultLabel, seconds } from "../ui/words";
import { transport } from "./transport";

const LEAST_TICK_PIXELS = 56;
const LEAST_FRAMES_SHOWN = 12;
const ZOOM_PER_PIXEL = 0.002;

/** Told how many seconds a drag has gone, and whether it has ended. */
export type Follow = (seconds: number, isDone: boolean) => void;

/** The controls of play, a ruler to scrub on, and lanes that share its scale. The wheel zooms it. */
export class Timeline {
  readonly element: HTMLElement;
  /** After the seconds in view, or the width, change. */
  readonly rescaled = new Signal();
  /** Lies over all the lanes. */
  readonly overlay = h("div", "over-lanes");
  start = 0;
  end = 1;
  /** While a key is dragged the scale holds, though the clip's length changes. */
  private held = false;
  private zoomed = false;
  private readonly ruler = h("div", {
    class: "ruler",
    role: "slider",
    tabindex: 0,
    "aria-label": "Playhead",
    "aria-valuemin": 0,
  });
  private readonly faults = h("div", "track faults");
  private readonly faultLane = lane(h("span", {}, "Faults"), this.faults);
  private readonly playhead = h("div", "playhead");

  constructor(
    private readonly player: Player,
    extra?: Child,
  ) {
    this.overlay.append(this.playhead);
    const body = h("div", "lanes", lane(h("span"), this.ruler), this.faultLane, this.overlay);
    for (const signal of [player.changed, this.rescaled]) signal.listen(() => this.showFaults());
    this.element = h("section", { class: "timeline", "aria-label": "Timeline" }, transport(player, extra), body);
    this.scrubOn(this.ruler);
    body.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    new ResizeObserver(() => this.fit()).observe(this.ruler);
    player.changed.listen(() => this.fit());
    player.moved.listen(() => this.follow());
  }

  get width(): number {
    return this.ruler.clientWidth;
  }

  /** Puts one lane, or several, above that of the faults. */
  add(lanes: HTMLElement): void {
    this.faultLane.before(lanes);
  }

  /** From the left edge to a time, as a share of the width. */
  share(time: number): number {
    return (time - this.start) / (this.end - this.start);
  }

  /** The time under the pointer, which may be outside the clip. */
  timeAt(event: MouseEvent): number {
    const { left, width } = this.ruler.getBoundingClientRect();
    return this.start + ((event.clientX - left) / width) * (this.end - this.start);
  }

  /** Sets an element in a lane at a time, or over a span. */
  place(element: HTMLElement, start: number, end?: number): HTMLElement {
    element.style.left = `${100 * this.share(start)}%`;
    if (end !== undefined) element.style.width = `${100 * (this.share(end) - this.share(start))}%`;
    return element;
  }

  scrubOn(element: HTMLElement): void {
    element.addEventListener("pointerdown", (start) => {
      if (start.target !== element || start.button !== 0) return;
      const seek = (event: PointerEvent) => this.player.seek(this.timeAt(event));
      seek(start);
      drag(element, start, seek);
    });
  }

  /** Follows a drag, during which the scale holds. `captor` must outlast it. After a mere click, `follow` is not called. */
  dragBy(captor: HTMLElement, start: PointerEvent, follow: Follow): void {
    let by: number | null = null;
    const move = (event: PointerEvent) => {
      if (by === null && Math.abs(event.clientX - start.clientX) < CLICK_PIXELS) return;
      by = this.timeAt(event) - this.timeAt(start);
      follow(by, false);
    };
    this.hold(true);
    drag(captor, start, move, () => {
      if (by !== null) follow(by, true);
      this.hold(false);
    });
  }

  private hold(held: boolean): void {
    this.held = held;
    this.fit();
  }

  /** The fewest seconds that can be in view. */
  private get shortest(): number {
    return LEAST_FRAMES_SHOWN * (this.player.result?.frameTime ?? 0);
  }

  private fit(): void {
    if (!this.element.isConnected) return;
    if (!this.held) this.show(this.start, this.zoomed ? this.end - this.start : Infinity);
    this.follow();
  }

  private show(start: number, wanted: number): void {
    const duration = this.player.duration || 1;
    const length = clamp(wanted, this.shortest, duration);
    this.zoomed = length < duration;
    this.start = clamp(start, 0, duration - length);
    this.end = this.start + length;
    refill(this.ruler, [this.start, this.end, this.width], () => {
      this.rescaled.emit();
      return this.makeTicks();
    });
  }

  private makeTicks(): HTMLElement[] {
    const least = ((this.end - this.start) * LEAST_TICK_PIXELS) / (this.width || 1);
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
    const first = Math.ceil(this.start / step);
    return Array.from({ length: Math.floor((this.end - 0.6 * least) / step) - first + 1 }, (_, index) => {
      const time = Number(((first + index) * step).toFixed(3));
      return this.place(h("span", {}, `${time} s`), time);
    });
  }

  /** A mark for each thing that a viewer would see is wrong with the result. A click goes there. */
  private showFaults(): void {
    const { faults = [], verdict } = this.player.result ?? {};
    this.faults.dataset.empty = verdict ? "None: the result is sound" : "";
    this.faults.title = verdict ? `The result is ${verdict}` : "";
    refill(this.faults, [faults, this.start, this.end], () =>
      faults.map((fault) => {
        const label = faultLabel(fault);
        const attributes = { class: `fault ${fault.kind}`, title: label, "aria-label": label };
        const mark = bareButton(attributes, () => this.player.pointAt(fault));
        return this.place(mark, fault.start, fault.end);
      }),
    );
  }

  private follow(): void {
    if (!this.element.isConnected) return;
    const { time, duration, playing } = this.player;
    const outside = time < this.start || time > this.end;
    if (this.zoomed && outside && !this.held) this.show(time - 0.1 * (this.end - this.start), this.end - this.start);
    this.placePlayhead();
    // A screen reader would otherwise read out every frame.
    if (playing) return;
    this.ruler.ariaValueMax = duration.toFixed(3);
    this.ruler.ariaValueNow = time.toFixed(3);
    this.ruler.ariaValueText = seconds(time);
  }

  private placePlayhead(): void {
    const share = this.share(this.player.time);
    this.place(this.playhead, this.player.time).hidden = share < 0 || share > 1.001;
  }

  private onWheel(event: WheelEvent): void {
    event.preventDefault();
    const length = this.end - this.start;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.show(this.start + ((event.deltaX || event.deltaY) / this.width) * length, length);
    } else {
      const pivot = this.timeAt(event);
      const next = Math.max(length * Math.exp(event.deltaY * ZOOM_PER_PIXEL), this.shortest);
      this.show(pivot - this.share(pivot) * next, next);
    }
    this.placePlayhead();
  }
}

/** A label on the left, and a track on the ruler's scale. */
export function lane(label: HTMLElement, track: HTMLElement): HTMLElement {
  return h("div", "lane", label, track);
}
