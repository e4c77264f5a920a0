import { askHowToRead, type Files } from "../shell/files";
import type { Studio } from "../state/studio";
import type { Read } from "../types";
import { corner, hint, section, select, type Section } from "../ui/controls";
import { h, refill } from "../ui/dom";
import { count } from "../ui/words";
import { noteItems } from "../view/notes";

/** What was guessed about the take's file, and ways to read it otherwise. */
export function sourceSection(studio: Studio, files: Files): Section {
  const element = section("Source");
  const show = () => {
    const { document } = studio;
    const notes = [...(document?.notes ?? []), ...(studio.result?.notes ?? [])];
    refill(element, [document?.id, notes], () => {
      if (!document) return [h("h2", {}, "Source")];
      const readAgain = (read: Partial<Read>) => files.readAgain(document, read);
      const choice = (label: string, option: "person" | "clip", names: string[]) => {
        if (names.length < 2) return null;
        const choices = names.map((name) => [name, name] as const);
        const list = select(label, [["", "Open another…"], ...choices], (name) => {
          list.set("");
          if (name) void readAgain({ ...document.read, [option]: option === "person" ? [name] : name });
        });
        return list.element;
      };
      const reason = "Correct a guess. The file opens again as a new take.";
      return [
        h("h2", {}, "Source"),
        corner("Read again…", () => askHowToRead(document.read, reason, readAgain)),
        hint(`${count(document.frames, "frame")} of ${document.points ? "points" : "a skeleton"}.`),
        document.origin === "recording" && hint("Saved as ", h("code", {}, document.path)),
        choice("Person", "person", document.people),
        choice("Clip", "clip", document.clips),
        h("ul", { class: "notes", "aria-label": "Notes" }, ...noteItems(notes)),
      ];
    });
  };
  return { element, show };
}
