import { Info, TriangleAlert } from "lucide";
import type { Note } from "../api";
import { h, icon } from "../ui/dom";
import { messageOf } from "../ui/messages";

/** Guesses and warnings as list items, the warnings first. */
export function noteItems(notes: Note[]): HTMLElement[] {
  const distinct = [...new Map(notes.map((note) => [note.text, note])).values()];
  return distinct
    .sort((a, b) => Number(b.warning) - Number(a.warning))
    .map(({ text, warning }) =>
      h("li", warning ? "warning" : "", icon(warning ? TriangleAlert : Info), messageOf(text)),
    );
}
