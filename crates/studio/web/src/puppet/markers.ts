/** The three markers: their colours, and the paper's hand model over the picture. */

import { Pipette } from "lucide";
import type { Monitor } from "../capture/monitor";
import { remembered } from "../capture/preferences";
import { button } from "../ui/controls";
import { h } from "../ui/dom";

type Pixel = [number, number];

/** In the picture's pixels. */
export interface Marks {
  size: Pixel;
  tips: (Pixel | null)[];
  /** Null until the hand is calibrated. */
  palm: Pixel | null;
  /** The lines to fit the fingers to, with their angles in radians, while that is awaited. */
  lines: { palm: Pixel; angles: number[]; fits: boolean[] } | null;
}

const FINGERS = ["thumb", "index", "middle"] as const;
const LABELS = { thumb: "Thumb", index: "Index", middle: "Middle" };
/** A calibration line's length, in heights of the picture. */
const LINE_LENGTH = 0.6;

export class Markers {
  readonly element: HTMLElement;
  private readonly chosen = remembered("markers", { thumb: "#c81e28", index: "#1eaa50", middle: "#2337c8" });
  private readonly swatches;
  private readonly picker = button("Pick from the picture", () => this.ask(this.asking === null ? 0 : null), {
    icon: Pipette,
  });
  /** The finger whose marker is to be clicked next. */
  private asking: number | null = null;

  constructor(
    private readonly monitor: Monitor,
    private readonly changed: () => void,
  ) {
    this.swatches = FINGERS.map((finger) => {
      const input = h("input", { type: "color", value: this.chosen[finger] });
      input.onchange = () => {
        this.chosen[finger] = input.value;
        changed();
      };
      return input;
    });
    const labelled = FINGERS.map((finger, index) => h("label", {}, this.swatches[index], LABELS[finger]));
    this.element = h("div", "group", h("div", "swatches", ...labelled), this.picker);
  }

  /** Red, green and blue for each finger. */
  get colours(): number[][] {
    return FINGERS.map((finger) => [1, 3, 5].map((at) => parseInt(this.chosen[finger].slice(at, at + 2), 16) || 0));
  }

  /** What to tell someone who is picking. */
  get request(): string | null {
    const finger = FINGERS[this.asking ?? -1];
    return finger ? `Click the marker on your ${finger === "thumb" ? finger : `${finger} finger`}.` : null;
  }

  disable(disabled: boolean): void {
    for (const control of [this.picker, ...this.swatches]) control.disabled = disabled;
    if (disabled && this.asking !== null) this.ask(null);
  }

  /** What is still needed before the puppet moves. */
  advice({ tips, palm, lines }: Marks): string {
    if (palm) return tips.some(Boolean) ? "" : "The markers are out of view.";
    if (!tips.every(Boolean)) return "Show all three markers. If they are not ringed, pick their colours.";
    return lines ? "Put each fingertip on its line, and hold still." : "Spread your fingers.";
  }

  draw({ size, tips, palm, lines }: Marks): void {
    this.monitor.draw((context, unit) => {
      const stroke = (colour: string, width: number, trace: () => void) => {
        context.beginPath();
        trace();
        Object.assign(context, { strokeStyle: "rgb(255 255 255 / 85%)", lineWidth: (width + 2) * unit }).stroke();
        Object.assign(context, { strokeStyle: colour, lineWidth: width * unit }).stroke();
      };
      const line = (from: Pixel, to: Pixel) => () => {
        context.moveTo(...from);
        context.lineTo(...to);
      };
      FINGERS.forEach((finger, index) => {
        const [tip, colour] = [tips[index], this.chosen[finger]];
        if (lines) {
          const [angle, length, [x, y]] = [lines.angles[index] ?? 0, LINE_LENGTH * size[1], lines.palm];
          context.setLineDash(lines.fits[index] ? [] : [5 * unit, 9 * unit]);
          stroke(
            colour,
            lines.fits[index] ? 3 : 2,
            line(lines.palm, [x + length * Math.cos(angle), y + length * Math.sin(angle)]),
          );
          context.setLineDash([]);
        }
        if (tip && palm) stroke(colour, 2, line(palm, tip));
        if (tip) stroke(colour, 2, () => context.arc(...tip, 13 * unit, 0, 2 * Math.PI));
      });
      const hub = palm ?? lines?.palm;
      if (hub) stroke("#171a20", 6, () => context.arc(...hub, 2.5 * unit, 0, 2 * Math.PI));
    });
  }

  /** The tracker hears of the colours only at the end, since two of them may be alike on the way. */
  private ask(index: number | null): void {
    const [finger, swatch] = [FINGERS[index ?? -1], this.swatches[index ?? -1]];
    this.asking = finger ? index : null;
    this.picker.ariaPressed = String(Boolean(finger));
    this.monitor.element.classList.toggle("picking", Boolean(finger));
    this.monitor.say(this.request ?? "");
    this.monitor.onPick = null;
    if (!finger || !swatch) {
      this.changed();
      return;
    }
    this.monitor.onPick = (colour) => {
      swatch.value = this.chosen[finger] =
        `#${colour.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
      this.ask(FINGERS.indexOf(finger) + 1);
    };
  }
}
