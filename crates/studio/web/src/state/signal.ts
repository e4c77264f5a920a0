/** Calls its listeners, in the order in which they came. */
export class Signal {
  private readonly listeners = new Set<() => void>();

  /** Returns what stops the listening. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(): void {
    for (const listener of this.listeners) listener();
  }
}
