import type { Fault } from "../types";

/** `LeftUpperArm` as "Left upper arm". Any other kind of name stays as it is. */
export function jointLabel(name: string): string {
  return /^([A-Z][a-z]+)+$/.test(name) ? name.replace(/(?<=.)[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`) : name;
}

export function seconds(value: number): string {
  return `${value.toFixed(2)} s`;
}

export function span(start: number, end: number): string {
  return `${start.toFixed(2)}–${seconds(end)}`;
}

export function faultLabel({ joint, text, start }: Fault): string {
  return `${jointLabel(joint)} ${text}, at ${seconds(start)}`;
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function stepLabel(step: { do: string }): string {
  return step.do.charAt(0).toUpperCase() + step.do.slice(1);
}
