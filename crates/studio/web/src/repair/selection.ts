import type { Mark } from "../state/edits";
import { Signal } from "../state/signal";

export type Range = Omit<Mark, "good">;

/** The joints and the document seconds that the next mark will cover. */
export class Selection {
  readonly changed = new Signal();
  range: Range | null = null;

  set(range: Range | null): void {
    const tidy = (time: number) => Math.max(Number(time.toFixed(4)), 0);
    this.range = range && {
      joints: range.joints,
      start: tidy(Math.min(range.start, range.end)),
      end: tidy(Math.max(range.start, range.end)),
    };
    this.changed.emit();
  }
}
