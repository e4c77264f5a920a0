/** A shot on the timeline: its clips on two levels, the joins where they overlap, and a lane for each layer. */

import { acceptDrop } from "../shell/dragging";
import { same } from "../state/edits";
import type { Player } from "../state/player";
import type { Studio } from "../state/studio";
import { lane, type Follow, type Timeline } from "../timeline/timeline";
import type { Block } from "../types";
import { ARROWS, h, refill } from "../ui/dom";
import { jointLabel } from "../ui/words";
import type { Chosen, Sequence } from "./sequence";

/** An arrow key's step, in seconds. */
const STEP = 0.1;

export class ShotLanes {
  private readonly clips = h("div", { class: "track clips", role: "group", "aria-label": "Clips" });
  private readonly layers = h("div", "key-lanes");
  private readonly element = h("div", "key-lanes", lane(h("span", {}, "Clips"), this.clips), this.layers);

  constructor(
    private readonly studio: Studio,
    private readonly player: Player,
    private readonly sequence: Sequence,
    private readonly timeline: Timeline,
  ) {
    timeline.add(this.element);
    timeline.scrubOn(this.clips);
    timeline.rescaled.listen(() => this.show());
    acceptDrop(this.clips, (clip, event) => this.sequence.add(clip, this.placeAt(timeline.timeAt(event))));
  }

  /** Where each clip lies. A take is one block. */
  get blocks(): Block[] {
    const { result, duration, outcome } = this.player;
    return result && !outcome?.edits.sequence
      ? [{ start: 0, end: duration, seconds: result.wholeSeconds }]
      : (result?.blocks ?? []);
  }

  show(): void {
    const [{ result, outcome }, { blocks, timeline, sequence }] = [this.player, this];
    const names = (outcome?.edits.sequence ?? sequence.parts).map(({ clip }) => this.studio.nameOf(clip));
    const state = [sequence.chosen, timeline.start, timeline.end];
    refill(this.clips, [blocks, names, result?.joins, state], () => [
      ...blocks.map((block, place) => this.clip(block, place, names[place] ?? "")),
      ...blocks.slice(1).map((block, place) => this.join(block.start, blocks[place]?.end ?? 0, place + 1)),
      blocks.length === 1 && h("span", "invitation", "Drag another take here to join it on"),
    ]);
    refill(this.layers, [result?.layers, outcome?.edits.layers, state], () =>
      (outcome?.edits.layers ?? []).map(({ over = "", joints = [], at }, place) => {
        const { start = 0, end = 0 } = result?.layers[place] ?? {};
        const name = this.studio.nameOf(over);
        const slide: Follow = (by) =>
          this.studio.edit(({ layers }) => layers[place] && (layers[place].at = Math.max((at ?? 0) + by, 0)), "layer");
        const bar = this.bar({ kind: "layer", place }, `Layer: ${name}`, name, slide);
        return lane(
          h("span", {}, joints.map(jointLabel).join(", ")),
          h("div", "track", timeline.place(bar, start, end)),
        );
      }),
    );
  }

  /** How many clips have their middles before `time`. */
  private placeAt(time: number, without = -1): number {
    return this.blocks.filter(({ start, end }, place) => place !== without && (start + end) / 2 < time).length;
  }

  private clip({ start, end, seconds }: Block, place: number, name: string): HTMLElement {
    const { sequence, timeline } = this;
    const bar = this.bar({ kind: "clip", place }, `Clip ${place + 1}: ${name}`, name, (by, isDone) => {
      const shown = this.clips.children[place];
      if (shown instanceof HTMLElement) timeline.place(shown, start + (isDone ? 0 : by));
      if (isDone)
        sequence.move(
          place,
          Math.abs(by) === STEP ? place + Math.sign(by) : this.placeAt((start + end) / 2 + by, place),
        );
    });
    const kept = { start: sequence.parts[place]?.start ?? 0, end: sequence.parts[place]?.end ?? seconds };
    for (const which of ["start", "end"] as const) {
      bar.append(
        this.edge(which, `Trim the ${which} of clip ${place + 1}`, (by) =>
          sequence.trim(place, which, kept[which] + by, seconds, "trim"),
        ),
      );
    }
    bar.classList.toggle("lower", place % 2 === 1);
    return timeline.place(bar, start, end);
  }

  private join(start: number, end: number, place: number): HTMLElement {
    const { leave = 0, enter = 0, fade = 0, bridge } = this.player.result?.joins[place - 1] ?? {};
    const set = (times: { leave?: number; fade?: number }) =>
      this.sequence.setJoin(place, { leave, enter, fade, ...times }, "join");
    const bar = this.bar({ kind: "join", place }, `Join ${place}`, "", (by) => set({ leave: leave + by }));
    bar.title = bridge ? "A bridge, made up between two clips that share no pose" : "A join. Drag it, or its ends";
    bar.append(
      this.edge("start", `Drag the start of join ${place}`, (by) => set({ fade: fade - by })),
      this.edge("end", `Drag the end of join ${place}`, (by) => set({ fade: fade + by })),
    );
    return this.timeline.place(bar, start, end);
  }

  private bar(chosen: Chosen, label: string, text: string, follow: Follow): HTMLElement {
    const pressed = String(same(chosen, this.sequence.chosen));
    const attributes = {
      class: `bar ${chosen.kind}`,
      role: "button",
      tabindex: 0,
      "aria-label": label,
      "aria-pressed": pressed,
    };
    const element = h("div", { ...attributes, "data-key": `${chosen.kind} ${chosen.place}` }, h("b", {}, text));
    element.onkeydown = (event) => {
      const way = ARROWS[event.key]?.[0];
      if (!way && event.key !== "Enter") return;
      event.preventDefault();
      this.sequence.choose(chosen);
      if (way) follow(way * STEP, true);
    };
    this.onDrag(element, follow, () => this.sequence.choose(chosen));
    return element;
  }

  private edge(which: string, title: string, follow: Follow): HTMLElement {
    const element = h("i", { class: `edge ${which}`, title });
    this.onDrag(element, follow);
    return element;
  }

  private onDrag(element: HTMLElement, follow: Follow, begin?: () => void): void {
    element.onpointerdown = (start) => {
      if (start.button !== 0) return;
      start.stopPropagation();
      const rate = this.player.result?.clock.rate ?? 1;
      this.timeline.dragBy(this.element, start, (by, isDone) => follow(by / rate, isDone));
      begin?.();
    };
  }
}
