import type { Edits, Mark } from "./edits";

/** Turns repair on, with a mark that takes its joints and its time away from the older ones. `all` names every joint. */
export function addMark({ repair }: Edits, newer: Mark, all: string[]): void {
  const jointsOf = ({ joints }: Mark) => (joints.length > 0 ? joints : all);
  const left = (old: Mark): Mark[] => {
    const others = newer.joints.length === 0 ? [] : jointsOf(old).filter((joint) => !newer.joints.includes(joint));
    if (old.end <= newer.start || old.start >= newer.end || others.length === jointsOf(old).length) return [old];
    const during = {
      ...old,
      joints: others,
      start: Math.max(old.start, newer.start),
      end: Math.min(old.end, newer.end),
    };
    const parts = [{ ...old, end: newer.start }, ...(others.length > 0 ? [during] : []), { ...old, start: newer.end }];
    return parts.filter(({ start, end }) => end > start);
  };
  repair.on = true;
  repair.marks = [...repair.marks.flatMap(left), newer];
}
