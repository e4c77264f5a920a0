import { Check, Eraser, X } from "lucide";
import type { Inspection } from "../api";
import type { Mark } from "../state/edits";
import { addMark } from "../state/marks";
import type { Player } from "../state/player";
import type { Studio } from "../state/studio";
import {
  button,
  hint,
  iconButton,
  itemList,
  row,
  secondsField,
  section,
  select,
  type Choice,
  type Section,
} from "../ui/controls";
import { bareButton, h, refill } from "../ui/dom";
import { count, jointLabel, span } from "../ui/words";
import { limbsOf } from "./limbs";
import type { Range, Selection } from "./selection";

/** All joints, each limb and each joint. A value is the joints' names, joined by commas. */
function jointChoices(inspection: Inspection | null): Choice[] {
  const names = (joints: number[]) => joints.map((joint) => inspection?.joints[joint]?.name ?? "");
  const limbs = inspection ? limbsOf(inspection) : [];
  return [
    ["", "All joints"],
    ...limbs.map(({ name, joints }): Choice => [names(joints).join(), name]),
    ...limbs.flatMap(({ joints }) => names(joints).map((name): Choice => [name, jointLabel(name)])),
  ];
}

export function markSelection(studio: Studio, selection: Selection, good: boolean): void {
  const { range } = selection;
  if (!range) return;
  const all = studio.inspection?.joints.map(({ name }) => name) ?? [];
  studio.edit((edits) => addMark(edits, { good, ...range }, all));
  selection.set(null);
}

/** The selection as fields, for the keyboard, and the list of marks. */
export function marksSection(studio: Studio, player: Player, selection: Selection): Section {
  const change = (part: Partial<Range>) => {
    const range = { joints: [], start: 0, end: player.duration, ...selection.range, ...part };
    // What was typed last stands, and the other end makes way for it.
    if (range.start > range.end)
      Object.assign(range, part.start === undefined ? { start: 0 } : { end: player.duration });
    selection.set({
      ...range,
      start: Math.min(range.start, player.duration),
      end: Math.min(range.end, player.duration),
    });
  };
  const joints = select("Joints", [], (names) => change({ joints: names ? names.split(",") : [] }));
  const from = secondsField("From", (start) => change({ start }));
  const to = secondsField("To", (end) => change({ end }));
  const good = button("Good", () => markSelection(studio, selection, true), { icon: Check, shortcut: "G" });
  const bad = button("Bad", () => markSelection(studio, selection, false), { icon: Eraser, shortcut: "B" });
  const list = itemList("Marks");

  const item = (mark: Mark, index: number, label: string) => {
    const kind = mark.good ? "good" : "bad";
    const name = `${label}, ${kind}`;
    const content = [h("i", `dot ${kind}`), h("b", {}, name), h("small", {}, span(mark.start, mark.end))];
    const choose = () => {
      selection.set(mark);
      player.seek(mark.start);
    };
    const remove = () => studio.edit(({ repair }) => repair.marks.splice(index, 1));
    const end = iconButton(X, `Remove the mark: ${name}`, remove, { key: `mark-${index}` });
    return h("li", {}, bareButton({ class: "item" }, choose, ...content), end);
  };

  const show = () => {
    const choices = jointChoices(studio.inspection);
    const labelOf = (names: string[]) =>
      choices.find(([value]) => value === names.join())?.[1] ?? count(names.length, "joint");
    const { range } = selection;
    const chosen = range?.joints ?? [];
    joints.offer(
      choices.some(([value]) => value === chosen.join()) ? choices : [[chosen.join(), labelOf(chosen)], ...choices],
    );
    joints.set(chosen.join());
    from.set(range?.start ?? 0);
    to.set(range?.end ?? player.duration);
    good.disabled = bad.disabled = !range;
    const marks = studio.edits?.repair.marks ?? [];
    refill(list, [marks, choices.length], () => marks.map((mark, index) => item(mark, index, labelOf(mark.joints))));
  };
  selection.changed.listen(show);
  const help = hint("Drag over the map. What you mark good is kept as captured, and what you mark bad is replaced.");
  return {
    element: section("Mark a range", help, joints.element, row(from.element, to.element), row(good, bad), list),
    show,
  };
}
