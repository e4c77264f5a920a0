/** The studio's controls, each a native element with a label. */

import type { IconNode } from "lucide";
import { bareButton, fill, h, icon, refill, type Child } from "./dom";
import { showError } from "./messages";

export interface Control<Value> {
  element: HTMLElement;
  /** Shows a value, without reporting a change. */
  set(value: Value): void;
  disable(disabled: boolean): void;
}

/** A group of controls, and what brings it up to date. */
export interface Section {
  element: HTMLElement;
  show(): void;
}

export interface ButtonOptions {
  icon?: IconNode;
  kind?: "primary" | "danger" | "quiet" | "icon";
  /** For the tooltip. */
  shortcut?: string;
  /** See `fill`. */
  key?: string;
}

/** While an asynchronous action runs the button is busy, and a failure becomes a message. */
export function button(label: string, action: () => unknown, options: ButtonOptions = {}): HTMLButtonElement {
  const element = h("button", { type: "button", class: `button ${options.kind ?? ""}`, "data-key": options.key });
  relabel(element, label, options.icon, options.shortcut);
  element.onclick = () => {
    if (element.ariaBusy) return;
    const outcome = action();
    if (!(outcome instanceof Promise)) return;
    element.ariaBusy = "true";
    outcome.catch(showError).finally(() => (element.ariaBusy = null));
  };
  return element;
}

/** An icon alone, with the label as its tooltip. */
export function iconButton(
  shape: IconNode,
  label: string,
  action: () => unknown,
  options: ButtonOptions = {},
): HTMLButtonElement {
  return button(label, action, { icon: shape, kind: "icon", ...options });
}

export function relabel(element: HTMLButtonElement, label: string, shape?: IconNode, shortcut?: string): void {
  const bare = element.classList.contains("icon");
  fill(element, shape && icon(shape), !bare && h("span", {}, label));
  if (bare) element.ariaLabel = label;
  if (bare || shortcut) element.title = shortcut ? `${label} (${shortcut})` : label;
}

export interface SliderOptions {
  min: number;
  max: number;
  step: number;
  /** At first, and after a double click. */
  value: number;
  format: (value: number) => string;
}

export function slider(label: string, options: SliderOptions, onInput: (value: number) => void): Control<number> {
  const { min, max, step, format } = options;
  const input = h("input", { type: "range", min, max, step, "aria-label": label });
  const readout = h("span", { class: "readout", "aria-hidden": "true" });
  const set = (value: number) => {
    input.valueAsNumber = value;
    input.ariaValueText = readout.textContent = format(value);
    input.style.setProperty("--filled", `${(100 * (value - min)) / (max - min)}%`);
  };
  const report = (value: number) => {
    set(value);
    onInput(value);
  };
  input.oninput = () => report(input.valueAsNumber);
  input.ondblclick = () => report(options.value);
  set(options.value);
  const element = h("label", "slider", h("span", {}, label), readout, input);
  return { element, set, disable: (disabled) => (input.disabled = disabled) };
}

export function toggle(label: string, checked: boolean, onChange: (checked: boolean) => void): Control<boolean> {
  const input = h("input", { type: "checkbox", role: "switch", checked });
  input.onchange = () => onChange(input.checked);
  return {
    element: h("label", "toggle", h("span", {}, label), input),
    set: (value) => (input.checked = value),
    disable: (disabled) => (input.disabled = disabled),
  };
}

/** An input with its label on the left. */
export function field(label: string, input: HTMLElement): HTMLElement {
  return h("label", "field", h("span", {}, label), input);
}

export type Choice = readonly [value: string, label: string];

export interface Select extends Control<string> {
  /** Replaces the choices, and keeps the chosen one if it is among them. */
  offer(choices: readonly Choice[]): void;
}

export function select(label: string, choices: readonly Choice[], onChange: (value: string) => void): Select {
  const input = h("select", { "aria-label": label });
  // Rebuilding would close the list while it is open.
  const offer = (offered: readonly Choice[]) =>
    refill(input, offered, () =>
      offered.map(([value, text]) => h("option", { value, selected: value === input.value }, text)),
    );
  offer(choices);
  input.onchange = () => onChange(input.value);
  return {
    element: field(label, input),
    offer,
    set: (value) => (input.value = value),
    disable: (disabled) => (input.disabled = disabled),
  };
}

/** A list to add from, which goes back to its label. */
export function adder(label: string, onAdd: (value: string) => void): Pick<Select, "element" | "offer"> {
  const list = select(label, [], (value) => {
    list.set("");
    if (value) onAdd(value);
  });
  list.element.classList.add("adder");
  const offer = (choices: readonly Choice[]) => {
    list.offer([["", choices.length > 0 ? `${label}…` : "Open another take first"], ...choices]);
    list.disable(choices.length === 0);
  };
  return { element: list.element, offer };
}

export function itemList(label: string): HTMLElement {
  return h("ul", { class: "items", "aria-label": label });
}

/** An entry of an `itemList` that can be chosen, with any buttons at its end. */
export function listItem(
  key: string,
  chosen: boolean,
  choose: () => void,
  content: Child[],
  ...end: Child[]
): HTMLElement {
  const attributes = { class: "item", "data-key": key, "aria-pressed": String(chosen) };
  return h("li", {}, bareButton(attributes, choose, ...content), ...end);
}

/** What a file's or a take's row, of the class `entry`, shows. */
export function entryContent(shape: IconNode, name: string, detail: string): Child[] {
  return [icon(shape), h("span", "text", h("b", {}, name), h("small", {}, detail))];
}

/** Seconds, typed or stepped. What is no number is put back. */
export function secondsField(label: string, onChange: (seconds: number) => void): Control<number> {
  const input = h("input", { type: "number", min: 0, step: 0.01, "aria-label": label });
  let shown = "";
  input.onchange = () => {
    const typed = input.valueAsNumber;
    input.value = shown;
    if (Number.isFinite(typed)) onChange(typed);
  };
  const set = (seconds: number) => {
    if (shown !== seconds.toFixed(2)) input.value = shown = seconds.toFixed(2);
  };
  const element = h("label", "seconds", h("span", {}, label), input, h("span", { "aria-hidden": "true" }, "s"));
  return { element, set, disable: (disabled) => (input.disabled = disabled) };
}

let groups = 0;

/** A row of choices, the first of them chosen. */
export function segmented(
  label: string,
  choices: readonly Choice[],
  onChange: (value: string) => void,
): Control<string> {
  const name = `choice-${++groups}`;
  const inputs = choices.map(([value], index) => h("input", { type: "radio", name, value, checked: index === 0 }));
  for (const input of inputs) input.onchange = () => onChange(input.value);
  const labels = choices.map(([, text], index) => h("label", {}, inputs[index], text));
  return {
    element: h("div", { class: "segmented", role: "radiogroup", "aria-label": label }, ...labels),
    set: (value) => inputs.forEach((input) => (input.checked = input.value === value)),
    disable: (disabled) => inputs.forEach((input) => (input.disabled = disabled)),
  };
}

/** A titled group in a sidebar. */
export function section(title: string, ...children: Child[]): HTMLElement {
  return h("section", "section", h("h2", {}, title), ...children);
}

/** A small button at the top right of a section. */
export function corner(label: string, action: () => unknown, options: ButtonOptions = {}): HTMLButtonElement {
  const element = button(label, action, { kind: "quiet", ...options });
  element.classList.add("corner");
  return element;
}

export function row(...children: Child[]): HTMLElement {
  return h("div", "row", ...children);
}

export function hint(...children: Child[]): HTMLElement {
  return h("p", "hint", ...children);
}

/** What a view shows while it has nothing else: why, and what to do. */
export function emptyState(shape: IconNode, title: string, text: string, ...actions: Child[]): HTMLElement {
  return h("div", "empty", icon(shape), h("h3", {}, title), h("p", {}, text), ...actions);
}

/** A ring to drag in a view, which shows its `tip` when it is pointed at. */
export function ring(label: string, tip: string): HTMLElement {
  return h("button", { type: "button", class: "handle", "aria-label": label, "data-label": tip });
}

/** What the skeleton's three colours mean. */
export function legend(): HTMLElement {
  const states = ["Trusted", "Replaced", "Undetected"];
  return h("div", "legend", ...states.map((state) => h("span", {}, h("i", `dot ${state.toLowerCase()}`), state)));
}
