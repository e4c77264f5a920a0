const MOST_STEPS = 200;

/** Undo and redo over values that are never changed in place. */
export class History<Value> {
  private past: Value[] = [];
  private future: Value[] = [];
  private gesture: string | null = null;

  constructor(public present: Value) {}

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  /** Changes in a row that name the same gesture, such as one drag, make one step. */
  push(value: Value, gesture: string | null): void {
    if (gesture === null || gesture !== this.gesture) this.past = [...this.past.slice(1 - MOST_STEPS), this.present];
    this.present = value;
    this.future = [];
    this.gesture = gesture;
  }

  endGesture(): void {
    this.gesture = null;
  }

  undo(): void {
    this.move(this.past, this.future);
  }

  redo(): void {
    this.move(this.future, this.past);
  }

  private move(from: Value[], to: Value[]): void {
    const value = from.pop();
    if (value === undefined) return;
    to.push(this.present);
    this.present = value;
    this.gesture = null;
  }
}
