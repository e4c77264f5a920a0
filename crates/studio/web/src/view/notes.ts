import { Info, TriangleAlert } from "lucide";
import type { Note } from "../api";
import { h, icon } from "../ui/dom";
import { messageOf } from "../ui/messages";

/** The settings that the dialog of how to read a file has. */
export const READ_SETTINGS = ["layout", "unit", "input_fps"];
/** What the page offers for a setting that a note points to. */
const REMEDIES = new Map([
  ...READ_SETTINGS.map((setting) => [setting, "Read it again to correct this."] as const),
  ["skeleton", "Drop it together with its .asf."],
]);

export function worded({ text, settings }: Note): string {
  const remedy = settings.map((setting) => REMEDIES.get(setting)).find(Boolean);
  return messageOf(remedy ? `${text}. ${remedy}` : text);
}

/** Guesses and warnings as list items, the warnings first. */
export function noteItems(notes: Note[]): HTMLElement[] {
  const distinct = [...new Map(notes.map((note) => [note.text, note])).values()];
  return distinct
    .sort((a, b) => Number(b.warning) - Number(a.warning))
    .map((note) => h("li", note.warning ? "warning" : "", icon(note.warning ? TriangleAlert : Info), worded(note)));
}
