import type { Player } from "../state/player";
import { h, refill } from "../ui/dom";
import { faultLabel } from "../ui/words";

/** What places and scrubs on a timeline's scale. */
interface Scale {
  start: number;
  end: number;
  place(element: HTMLElement, start: number, end?: number): HTMLElement;
}

/** A mark for each thing that a viewer would see is wrong with the result. A click goes there. */
export class FaultMarks {
  readonly element = h("div", "track faults");

  constructor(private readonly player: Player) {}

  show(scale: Scale): void {
    const { faults = [], verdict } = this.player.result ?? {};
    this.element.dataset.empty = verdict ? "None: the result is sound" : "";
    this.element.title = verdict ? `The result is ${verdict}` : "";
    refill(this.element, [faults, scale.start, scale.end], () =>
      faults.map((fault) => {
        const { kind, start, end } = fault;
        const label = faultLabel(fault);
        const mark = h("button", { type: "button", class: `fault ${kind}`, title: label, "aria-label": label });
        mark.onclick = () => this.player.pointAt(fault);
        return scale.place(mark, start, end);
      }),
    );
  }
}
