import { fill, h } from "../ui/dom";

export interface MeterInfo {
  /** As rigs write it, such as `index` or `second.roll`. */
  name: string;
  /** Whether it runs from -1, and not from 0, to 1. */
  signed: boolean;
  shown: boolean;
  /** Whether the rig listens to it. */
  used: boolean;
}

/** A bar for each feature of the hand. */
export class Meters {
  readonly element = h("div", { class: "meters", role: "group", "aria-label": "Features" });
  private bars: { bar: HTMLElement; signed: boolean }[] = [];

  list(meters: MeterInfo[]): void {
    this.bars = meters.map(({ name, signed }) => {
      const range = { "aria-valuemin": signed ? -1 : 0, "aria-valuemax": 1, "aria-valuenow": 0 };
      const bar = h("div", { class: signed ? "level signed" : "level", role: "meter", "aria-label": name, ...range });
      return { bar, signed };
    });
    const labelled = meters.map(({ name, shown, used }, index) => {
      const attributes = { class: used ? "meter" : "meter unused", title: !used && "This rig does not use it" };
      return shown && h("div", attributes, h("span", {}, name), this.bars[index]?.bar);
    });
    fill(this.element, ...labelled);
  }

  /** One value for each meter, or null for a feature that has not been seen. */
  show(values: (number | null)[]): void {
    this.bars.forEach(({ bar, signed }, index) => {
      const value = values[index] ?? 0;
      const [rest, now] = signed ? [50, 50 + 50 * value] : [0, 100 * value];
      bar.style.setProperty("--from", `${Math.min(rest, now)}%`);
      bar.style.setProperty("--to", `${Math.max(rest, now)}%`);
      bar.ariaValueNow = value.toFixed(2);
    });
  }
}
