import type { Player } from "../state/player";
import { lane, type Timeline } from "../timeline/timeline";
import { drag, h, refill } from "../ui/dom";
import { jointLabel, seconds } from "../ui/words";
import { keyLabel, sameKey, type Keys, type PlacedKey } from "./keys";

const CLICK_PIXELS = 3;

/** A lane for timing, and one for each joint that has keys. Dragging a key changes when its moment happens. */
export class KeyLanes {
  readonly element = h("div", "key-lanes");

  constructor(
    private readonly player: Player,
    private readonly keys: Keys,
  ) {}

  show(timeline: Timeline): void {
    const { placed, selected } = this.keys;
    const keyed =
      this.player.result?.handles
        .map(({ name }) => name)
        .filter((name) => placed.some(({ joint }) => joint === name)) ?? [];
    refill(this.element, [placed, selected, keyed, timeline.start, timeline.end], () => {
      const makeLane = (label: string, keys: PlacedKey[], empty: string) => {
        const track = h(
          "div",
          { class: "track", "data-empty": empty },
          ...keys.flatMap((key) => this.marker(key, timeline)),
        );
        timeline.scrubOn(track);
        return lane(h("span", { title: label }, label), track);
      };
      const of = (name: string | null) => placed.filter(({ joint }) => joint === name);
      return [
        makeLane("Timing", of(null), "Press T to pin this moment, then drag it earlier or later"),
        ...keyed.map((name) => makeLane(jointLabel(name), of(name), "")),
        keyed.length === 0 && makeLane("Pose", [], "Drag a hand or a foot in the view to set a key"),
      ];
    });
  }

  private marker(key: PlacedKey, timeline: Timeline): HTMLElement[] {
    const { time, until, joint, moment } = key;
    if (time === null) return [];
    const label = `${keyLabel(key)} key at ${seconds(time)}`;
    const element = h("button", {
      type: "button",
      class: `key ${joint === null ? "timing" : ""} ${key.miss === null ? "" : "missed"}`,
      title: label,
      "aria-label": label,
      "aria-pressed": String(sameKey(key, this.keys.selected)),
      "data-key": `${joint ?? ""} ${moment}`,
    });
    const moveTo = (to: number) => {
      const { result } = this.player;
      if (result)
        this.keys.retime(result, moment, Math.round(to / result.frameTime) * result.frameTime, `retime ${moment}`);
    };
    element.onpointerdown = (start) => {
      if (start.button !== 0) return;
      let moved = false;
      const move = (event: PointerEvent) => {
        moved ||= Math.abs(event.clientX - start.clientX) >= CLICK_PIXELS;
        if (moved) moveTo(time + timeline.timeAt(event) - timeline.timeAt(start));
      };
      timeline.hold(true);
      drag(this.element, start, move, () => timeline.hold(false));
      this.keys.select(key);
    };
    element.onclick = () => this.keys.select(key);
    element.onkeydown = (event) => {
      const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      this.keys.select(key);
      moveTo(time + direction * (event.shiftKey ? 10 : 1) * (this.player.result?.frameTime ?? 0));
    };
    const hold = until === null ? [] : [timeline.place(h("div", "hold"), time, until)];
    return [...hold, timeline.place(element, time)];
  }
}
