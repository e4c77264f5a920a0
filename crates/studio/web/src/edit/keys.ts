/** The warp keys of a take: where they are in a result, and how they change. */

import type { Result } from "../api";
import type { Edits } from "../state/edits";
import type { Player } from "../state/player";
import { Signal } from "../state/signal";
import type { Studio } from "../state/studio";
import type { Nudge } from "../types";
import { clamp } from "../ui/dom";
import { jointLabel } from "../ui/words";

/** Document seconds within which two keys are at the same moment. */
const SAME_MOMENT = 0.002;
/** How near a timing key may come to its neighbour, as a share of the time that the performance had between them. */
const MOST_SQUEEZE = 0.2;

/** A reach key, or, with no joint, a timing key. */
export interface KeyName {
  joint: string | null;
  /** Document seconds. */
  moment: number;
}

export interface PlacedKey extends KeyName {
  /** Seconds in the result, or null outside the trim. */
  time: number | null;
  /** Where its hold ends, likewise. */
  until: number | null;
  /** Metres by which the joint falls short, if it does. */
  miss: number | null;
}

const near = (a: number, b: number) => Math.abs(a - b) < SAME_MOMENT;

export function sameKey(a: KeyName, b: KeyName | null): boolean {
  return a.joint === b?.joint && near(a.moment, b.moment);
}

export function keyLabel({ joint }: KeyName): string {
  return joint === null ? "Timing" : jointLabel(joint);
}

function findReach({ warp }: Edits, name: KeyName): Nudge | undefined {
  return warp.reach.find(({ joint, time }) => sameKey({ joint, moment: time }, name));
}

export class Keys {
  readonly changed = new Signal();
  selected: KeyName | null = null;

  constructor(
    private readonly studio: Studio,
    private readonly player: Player,
  ) {}

  /** Those of the result that is shown, in order of time. */
  get placed(): PlacedKey[] {
    if (!this.player.outcome) return [];
    const { edits, result } = this.player.outcome;
    const reach = edits.warp.reach.map(({ joint, time: moment, until }, index) => {
      const outcome = result.reach[index];
      const last = until == null ? -1 : result.sourceTimes.findLastIndex((time) => time <= until + SAME_MOMENT);
      const miss = outcome && !outcome.met ? outcome.distance : null;
      return { joint, moment, time: outcome?.time ?? null, until: last < 0 ? null : last * result.frameTime, miss };
    });
    const timing = edits.warp.retime.map(({ from }, index) => ({
      joint: null,
      moment: from,
      time: result.retime[index] ?? null,
      until: null,
      miss: null,
    }));
    return [...reach, ...timing].sort((a, b) => a.moment - b.moment);
  }

  /** Selects a key, and takes the playhead to it if it is in the result. */
  select(key: KeyName | null): void {
    this.selected = key;
    const time = this.placed.find((placed) => sameKey(placed, key))?.time;
    if (time != null) this.player.seek(time);
    this.changed.emit();
  }

  /** Selects the next key after the playhead, or the last before it. */
  step(forward: boolean): void {
    const { time, result } = this.player;
    const slack = (result?.frameTime ?? 0) * 0.6;
    const beyond = this.placed.filter(
      (key) => key.time !== null && (forward ? key.time - time : time - key.time) > slack,
    );
    const key = beyond.at(forward ? 0 : -1);
    if (key) this.select(key);
  }

  /** The joint's key on the playhead's frame, or else the one that holds it there. */
  at(joint: string): Nudge | undefined {
    const [{ time, result }, { edits }] = [this.player, this.studio];
    const slack = 0.51 * (result?.frameTime ?? 0);
    const covers = (key: PlacedKey) =>
      key.time !== null && time > key.time - slack && time < (key.until ?? key.time) + slack;
    const key = this.placed.findLast((each) => each.joint === joint && covers(each));
    return key && edits ? findReach(edits, key) : undefined;
  }

  /** Changes that key, or sets one. */
  pose(joint: string, change: Partial<Nudge>, gesture: string): void {
    const name = { joint, moment: this.at(joint)?.time ?? this.player.sourceTime };
    this.selected = name;
    this.studio.edit((edits) => {
      const old = findReach(edits, name);
      if (old) Object.assign(old, change);
      else edits.warp.reach.push({ joint, time: name.moment, until: null, offset: [0, 0, 0], turn: null, ...change });
    }, gesture);
  }

  /** Makes a document second happen at `seconds` of the result, or as near as its neighbours allow. */
  retime(result: Result, moment: number, seconds: number, gesture: string | null): void {
    const { start, rate } = result.clock;
    if (moment <= start + result.frameTime / 2) return;
    this.studio.edit(({ warp }) => {
      const others = warp.retime.filter(({ from }) => !near(from, moment));
      const earlier = others.findLast(({ from }) => from < moment) ?? { from: 0, to: 0 };
      const later = others.find(({ from }) => from > moment);
      const low = earlier.to + MOST_SQUEEZE * (moment - earlier.from);
      const high = later ? later.to - MOST_SQUEEZE * (later.from - moment) : Infinity;
      const to = clamp(result.retimedStart + seconds / rate, low, high);
      warp.retime = [...others, { from: moment, to }].sort((a, b) => a.from - b.from);
    }, gesture);
  }

  /** Sets a timing key that keeps the playhead's moment where it is. */
  pin(): void {
    this.player.pause();
    const { result, sourceTime, time } = this.player;
    if (!result) return;
    this.selected = { joint: null, moment: sourceTime };
    this.retime(result, sourceTime, time, null);
  }

  /** Document seconds for which the selected reach key holds, or null if none is selected. */
  get hold(): number | null {
    const key = this.selected && this.studio.edits && findReach(this.studio.edits, this.selected);
    return key ? (key.until ?? key.time) - key.time : null;
  }

  setHold(seconds: number): void {
    this.studio.edit((edits) => {
      const key = this.selected && findReach(edits, this.selected);
      if (key) key.until = seconds > 0 ? key.time + seconds : null;
    }, "hold");
  }

  remove(key: KeyName | null): void {
    this.studio.edit(({ warp }) => {
      warp.reach = warp.reach.filter(({ joint, time }) => !sameKey({ joint, moment: time }, key));
      warp.retime = warp.retime.filter(({ from }) => !sameKey({ joint: null, moment: from }, key));
    });
  }
}
