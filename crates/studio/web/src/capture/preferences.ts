/** Choices that the browser remembers from one visit to the next. */

/** An object like `usual`, which stores each change. A stored value of another type than the usual one is ignored. */
export function remembered<Choices extends object>(name: string, usual: Choices): Choices {
  const key = `posewright.${name}.1`;
  const choices: Record<string, unknown> = Object.fromEntries(Object.entries(usual));
  try {
    for (const [choice, value] of Object.entries(JSON.parse(localStorage.getItem(key) ?? "{}") as object)) {
      if (typeof value === typeof choices[choice]) choices[choice] = value;
    }
  } catch {
    // The usual choices serve.
  }
  return new Proxy(choices, {
    set(target, choice: string, value) {
      target[choice] = value;
      try {
        localStorage.setItem(key, JSON.stringify(target));
      } catch {
        // It then lasts for this visit.
      }
      return true;
    },
  }) as Choices;
}
