/** Cutting a take's ends: by fields, by keys, and by handles on a timeline that has the document's clock. */

import type { Player } from "../state/player";
import type { Studio } from "../state/studio";
import { corner, row, secondsField, section } from "../ui/controls";
import { clamp, drag, h } from "../ui/dom";
import type { Timeline } from "./timeline";

type End = "start" | "end";

const SHORTEST_SECONDS = 0.1;

function wholeSeconds({ result, document }: Studio): number {
  return result?.wholeSeconds ?? document?.seconds ?? 0;
}

function trimOf(studio: Studio): Record<End, number> {
  return studio.edits?.trim ?? { start: 0, end: wholeSeconds(studio) };
}

function setTrim(studio: Studio, which: End, time: number, gesture: string | null = null): void {
  const whole = wholeSeconds(studio);
  const trim = { ...trimOf(studio) };
  const rounded = Number(time.toFixed(4));
  if (which === "start") trim.start = Math.max(Math.min(rounded, trim.end - SHORTEST_SECONDS), 0);
  else trim.end = clamp(rounded, trim.start + SHORTEST_SECONDS, whole);
  studio.edit((edits) => (edits.trim = trim.start <= 0 && trim.end >= whole - 1e-3 ? null : trim), gesture);
}

export function onTrimKey(studio: Studio, player: Player, { key }: KeyboardEvent): boolean {
  const which = ({ i: "start", o: "end" } as const)[key.toLowerCase()];
  const clock = player.result?.wholeClock;
  if (which && clock) setTrim(studio, which, (player.sourceTime - clock.start) * clock.rate);
  return which !== undefined;
}

export function trimSection(studio: Studio): HTMLElement {
  const start = secondsField("Start", (time) => setTrim(studio, "start", time));
  const end = secondsField("End", (time) => setTrim(studio, "end", time));
  const clear = corner("Keep all", () => studio.edit((edits) => (edits.trim = null)));
  const show = () => {
    start.set(trimOf(studio).start);
    end.set(trimOf(studio).end);
    clear.hidden = !studio.edits?.trim;
  };
  studio.changed.listen(show);
  show();
  return section("Trim", clear, row(start.element, end.element));
}

/** Shades what is cut, with a handle at each end of what is kept. */
export function addTrimHandles(studio: Studio, player: Player, timeline: Timeline): void {
  for (const which of ["start", "end"] as const) {
    const shade = h("div", "cut");
    const handle = h("div", { class: `trim-handle ${which}`, title: `Drag to trim the ${which}` });
    handle.onpointerdown = (start) =>
      start.button === 0 &&
      drag(handle, start, (event) => {
        player.seek(timeline.timeAt(event));
        setTrim(studio, which, player.time, "trim");
      });
    const show = () => {
      const time = studio.edits?.trim?.[which] ?? (which === "start" ? 0 : player.duration);
      const edge = clamp(time, timeline.start, timeline.end);
      if (which === "start") timeline.place(shade, timeline.start, edge);
      else timeline.place(shade, edge, timeline.end);
      timeline.place(handle, edge).hidden = !player.result || Math.abs(edge - time) > player.result.frameTime;
    };
    for (const signal of [studio.changed, player.changed, timeline.rescaled]) signal.listen(show);
    timeline.overlay.prepend(shade, handle);
  }
}
