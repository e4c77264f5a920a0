/** The clips of a shot, and the changes to them. A take counts as a shot of one clip, until another joins it. */

import { partOf, type Part } from "../state/edits";
import { Signal } from "../state/signal";
import type { Studio } from "../state/studio";
import { clamp } from "../ui/dom";

const SHORTEST_CLIP = 0.3;
const SHORTEST_JOIN = 0.1;

export interface Chosen {
  kind: "clip" | "join" | "layer";
  /** A join has the place of the clip that follows it. */
  place: number;
}

export class Sequence {
  readonly changed = new Signal();
  chosen: Chosen | null = null;

  constructor(private readonly studio: Studio) {}

  get parts(): Part[] {
    const { edits, document } = this.studio;
    return edits?.sequence ?? (document ? [{ ...partOf(document.clip), ...edits?.trim }] : []);
  }

  choose(chosen: Chosen | null): void {
    this.chosen = chosen;
    this.changed.emit();
  }

  add(clip: string, place = this.parts.length): void {
    const { studio } = this;
    const clips = this.parts.map((part) => part.clip).toSpliced(place, 0, clip);
    if (studio.edits?.sequence) this.rearrange((sequence) => sequence.splice(place, 0, partOf(clip)));
    else studio.compose([{ do: "sequence", with: clips }]).catch(studio.fail);
    this.choose({ kind: "clip", place });
  }

  move(from: number, to: number): void {
    if (to < 0 || to >= this.parts.length) return;
    this.rearrange((sequence) => sequence.splice(to, 0, ...sequence.splice(from, 1)));
    this.choose({ kind: "clip", place: to });
  }

  remove({ kind, place }: Chosen): void {
    if (kind === "layer") this.studio.edit(({ layers }) => layers.splice(place, 1));
    else if (kind === "join") this.setJoin(place, partOf("").join);
    else if (this.parts.length > 1) this.rearrange((sequence) => sequence.splice(place, 1));
    if (kind !== "join") this.choose(null);
  }

  /** In the clip's own seconds, of which it has `whole`. */
  trim(place: number, which: "start" | "end", time: number, whole: number, gesture: string | null = null): void {
    const kept = { start: this.parts[place]?.start ?? 0, end: this.parts[place]?.end ?? whole };
    kept[which] =
      which === "start" ? clamp(time, 0, kept.end - SHORTEST_CLIP) : clamp(time, kept.start + SHORTEST_CLIP, whole);
    this.studio.edit((edits) => {
      const [part, next] = edits.sequence?.slice(place) ?? [];
      if (!part) edits.trim = kept.start > 0 || kept.end < whole ? kept : null;
      else Object.assign(part, { start: kept.start > 0 ? kept.start : null, end: kept.end < whole ? kept.end : null });
      if (part) part.join.enter = null;
      if (next) next.join.leave = null;
    }, gesture);
  }

  setJoin(place: number, times: Partial<Part["join"]>, gesture: string | null = null): void {
    const { blocks = [], joins = [] } = this.studio.result ?? {};
    const length = (at: number) => (this.parts[at]?.end ?? blocks[at]?.seconds ?? 0) - (this.parts[at]?.start ?? 0);
    // The clip before must have come in before it leaves.
    const earliest = (joins[place - 2]?.enter ?? 0) + (joins[place - 2]?.fade ?? 0) + SHORTEST_CLIP;
    const limits = {
      leave: [earliest, length(place - 1)],
      enter: [0, length(place) - SHORTEST_CLIP],
      fade: [SHORTEST_JOIN, 10],
    } as const;
    this.studio.edit(({ sequence }) => {
      for (const name of ["leave", "enter", "fade"] as const) {
        const [time, [least, most], join] = [times[name], limits[name], sequence?.[place]?.join];
        if (join && time !== undefined) join[name] = time && clamp(time, least, most);
      }
    }, gesture);
  }

  /** A join whose clips change is found anew. */
  private rearrange(change: (sequence: Part[]) => unknown): void {
    this.studio.edit(({ sequence }) => {
      if (!sequence) return;
      const before = new Map(sequence.map((part, place) => [part, sequence[place - 1]]));
      change(sequence);
      sequence.forEach((part, place) => before.get(part) !== sequence[place - 1] && (part.join = partOf("").join));
    });
  }
}
