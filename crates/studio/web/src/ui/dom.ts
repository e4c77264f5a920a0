/** Elements are built here and never parsed from strings, so that a name from a user's file stays text. */

import { createElement, type IconNode } from "lucide";

export type Child = Node | string | null | undefined | false;
type Attributes = Record<string, string | number | boolean | undefined>;

/** An element. A string in place of the attributes is its class. An attribute that is false is left out. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...present(children));
  return element;
}

/** A button that has only the look that its `attributes` give it. */
export function bareButton(attributes: Attributes, onclick: () => unknown, ...children: Child[]): HTMLButtonElement {
  return Object.assign(h("button", { type: "button", ...attributes }, ...children), { onclick });
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((child) => child !== null && child !== undefined && child !== false);
}

/** Replaces the children. The focus returns to the new element with the `data-key` of the one that had it. */
export function fill(parent: Element, ...children: Child[]): void {
  const key = parent.contains(document.activeElement) ? document.activeElement?.getAttribute("data-key") : null;
  parent.replaceChildren(...present(children));
  if (key) parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

const shownStates = new WeakMap<Element, string>();

/** As `fill`, but builds the children only when `state`, which is plain data, has changed. */
export function refill(parent: Element, state: unknown, build: () => Child[]): void {
  const next = JSON.stringify([state]);
  if (next !== shownStates.get(parent)) fill(parent, ...build());
  shownStates.set(parent, next);
}

/** An inline SVG of an icon from `lucide`, hidden from screen readers. */
export function icon(shape: IconNode): SVGElement {
  return createElement(shape, { class: "icon", "aria-hidden": "true", "stroke-width": 1.75 });
}

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Opens the browser's file chooser. It gives no files if the user cancels. */
export function chooseFiles(accept = ""): Promise<File[]> {
  const input = h("input", { type: "file", multiple: true, accept });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve([...(input.files ?? [])]);
    input.click();
  });
}

/** The least movement that is a drag, and not a click. */
export const CLICK_PIXELS = 3;

/** Each arrow key's step, to the right and down. */
export const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Follows the pointer from a `pointerdown` on `element` until it is let go. */
export function drag(
  element: HTMLElement,
  start: PointerEvent,
  move: (event: PointerEvent) => void,
  end?: () => void,
): void {
  const listening = new AbortController();
  const { signal } = listening;
  const finish = () => {
    listening.abort();
    end?.();
  };
  element.setPointerCapture(start.pointerId);
  // The window still hears the pointer if the element is replaced meanwhile.
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", finish, { signal });
  addEventListener("pointercancel", finish, { signal });
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}
