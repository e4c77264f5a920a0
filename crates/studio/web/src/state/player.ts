import { Vector3 } from "three";
import type { Result } from "../api";
import type { Fault } from "../types";
import { clamp } from "../ui/dom";
import { messageOf } from "../ui/messages";
import { Avatar } from "../view/avatar";
import { Orbit } from "../view/orbit";
import { Signal } from "./signal";
import type { Outcome, Studio } from "./studio";

/** Where the playhead is kept over a reload. */
const STORED_TIME = "posewright.time";
/** After a longer wait, as in a hidden tab, play goes on from where it was. */
const LONGEST_STEP_SECONDS = 0.5;

const GROUND_SAMPLES = 24;
/** Feet that stay further from zero than this, in the body's heights, have a floor of their own. */
const OFF_THE_FLOOR = 0.15;

/** The frame of a result that shows a document second. */
export function frameShowing({ sourceTimes, frames }: Result, seconds: number): number {
  const after = sourceTimes.findIndex((time) => time >= seconds);
  if (after < 0) return frames - 1;
  return seconds - (sourceTimes[after - 1] ?? -Infinity) < (sourceTimes[after] ?? 0) - seconds ? after - 1 : after;
}

/** Plays the studio's result on the avatar and with the camera that Repair, Edit and Export share. */
export class Player {
  readonly avatar = new Avatar();
  readonly orbit: Orbit;
  /** After the playhead or the pose changes. */
  readonly moved = new Signal();
  /** After anything else does. */
  readonly changed = new Signal();
  /** What the avatar shows. It lags the studio's outcome while a skin loads. */
  outcome: Outcome | null = null;
  /** Why the studio's outcome cannot be drawn. */
  problem: string | null = null;
  /** The fault of that outcome that was clicked. */
  fault: Fault | null = null;
  /** It has a fraction during play. */
  frame = 0;
  playing = false;
  looping = true;
  speed = 1;
  private awaited: Outcome | null = null;
  private loading = false;
  private request = 0;
  private active = false;
  private playsOnOpening = !matchMedia("(prefers-reduced-motion: reduce)").matches;

  constructor(
    private readonly studio: Studio,
    private readonly invalidate: () => void,
  ) {
    this.orbit = new Orbit(invalidate);
    studio.changed.listen(() => void this.load());
    addEventListener("pagehide", () => sessionStorage.setItem(STORED_TIME, String(this.sourceTime)));
  }

  get result(): Result | null {
    return this.outcome?.result ?? null;
  }

  /** Seconds in the result. */
  get time(): number {
    return this.frame * (this.result?.frameTime ?? 0);
  }

  get duration(): number {
    return this.lastFrame * (this.result?.frameTime ?? 0);
  }

  get lastFrame(): number {
    return (this.result?.frames ?? 1) - 1;
  }

  /** The document seconds of the nearest frame. */
  get sourceTime(): number {
    return this.result?.sourceTimes[Math.round(this.frame)] ?? 0;
  }

  /** The clock runs only while a tab shows the player. */
  activate(active: boolean): void {
    this.active = active;
    this.run();
  }

  play(): void {
    if (this.frame >= this.lastFrame) this.frame = 0;
    this.playing = this.lastFrame > 0;
    this.run();
    this.changed.emit();
  }

  /** Stops on a whole frame. */
  pause(): void {
    this.seekFrame(this.frame);
  }

  seekFrame(frame: number): void {
    this.playing = false;
    this.goHome();
    this.frame = clamp(Math.round(frame), 0, this.lastFrame);
    this.run();
    this.pose(0);
    this.changed.emit();
  }

  seek(seconds: number): void {
    this.seekFrame(seconds / (this.result?.frameTime ?? 1));
  }

  pointAt(fault: Fault | null): void {
    this.fault = fault;
    if (fault) this.seek(fault.start);
    else this.changed.emit();
  }

  private goHome(): void {
    this.avatar.position.set(0, 0, 0);
    this.avatar.quaternion.identity();
  }

  private run(): void {
    cancelAnimationFrame(this.request);
    if (!this.playing || !this.active) return;
    let last: number | undefined;
    const tick = (now: number) => {
      const step = Math.min((now - (last ?? now)) / 1000, LONGEST_STEP_SECONDS) * this.speed;
      const frame = this.frame + step / (this.result?.frameTime ?? 1);
      last = now;
      if (frame >= this.lastFrame && !this.looping) {
        this.seekFrame(this.lastFrame);
        return;
      }
      this.request = requestAnimationFrame(tick);
      this.frame = frame % this.lastFrame || 0;
      const cycle = this.result?.cycle;
      if (cycle && frame >= this.lastFrame) {
        // A loop goes on from where it has got to, as it would in a game.
        this.avatar.position.add(new Vector3(...cycle.travel).applyQuaternion(this.avatar.quaternion));
        this.avatar.rotateY(cycle.turn);
      }
      this.pose(frame > this.lastFrame && !cycle ? 0 : step);
    };
    this.request = requestAnimationFrame(tick);
  }

  private pose(elapsed: number): void {
    if (this.result) {
      const { poses, swells, morphs, weights, frames, figure } = this.result;
      const frame = Math.round(this.frame);
      this.avatar.scaleJoints(swells.subarray(frame * figure.joints.length));
      morphs.forEach((name, morph) => this.avatar.morph(name, weights[morph * frames + frame] ?? 0));
      this.avatar.pose(poses, this.frame);
      this.avatar.settle(elapsed);
      this.orbit.follow(this.avatar.place);
    }
    this.moved.emit();
    this.invalidate();
  }

  /** One skin loads at a time, so that a slider that changes the skin is still followed while it is dragged. */
  private async load(): Promise<void> {
    const { studio } = this;
    if (this.loading) return;
    this.loading = true;
    while (studio.outcome !== this.awaited) {
      const outcome = (this.awaited = studio.outcome);
      try {
        if (outcome) await this.avatar.setFigure(outcome.result.figure);
        this.problem = null;
        this.show(outcome);
      } catch (error) {
        this.problem = messageOf(error);
      }
      this.changed.emit();
    }
    this.loading = false;
  }

  private show(outcome: Outcome | null): void {
    const { outcome: old, sourceTime } = this;
    for (const name of old?.result.morphs ?? []) this.avatar.morph(name, 0);
    [this.outcome, this.fault] = [outcome, null];
    this.goHome();
    this.avatar.visible = outcome !== null;
    if (outcome) this.arrive(outcome, old, sourceTime);
    else this.seekFrame(0);
  }

  /** A clip keeps its file's floor height, which need not be zero. */
  private findGround({ poses, frames }: Result): number {
    const lows = Array.from({ length: GROUND_SAMPLES }, (_, sample) => {
      this.avatar.pose(poses, Math.floor((sample * frames) / GROUND_SAMPLES));
      return this.avatar.lowest;
    }).sort((a, b) => a - b);
    const low = lows[GROUND_SAMPLES / 4] ?? 0;
    return Math.abs(low) > OFF_THE_FLOOR * this.avatar.height ? low : 0;
  }

  /** Keeps the playhead on the same moment of the performance, and the body in the picture. */
  private arrive({ id, edits, result }: Outcome, old: Outcome | null, sourceTime: number): void {
    const sameTake = id === old?.id;
    if (sameTake && this.playing) this.frame = Math.min(this.frame, this.lastFrame);
    else this.frame = frameShowing(result, sameTake ? sourceTime : Number(sessionStorage.getItem(STORED_TIME)));
    sessionStorage.removeItem(STORED_TIME);
    const sameBody = sameTake && edits.character === old.edits.character;
    const sameFloor = sameBody && result.clock.size === old.result.clock.size;
    const ground = sameFloor ? this.orbit.centre.y : this.findGround(result);
    this.pose(0);
    // The camera does not close in on a body that is made younger, so that it is seen to be small.
    if (sameBody) this.orbit.frame(Math.max(this.orbit.height, this.avatar.height), this.orbit.centre, ground);
    else this.orbit.frame(this.avatar.height, this.avatar.place, ground);
    if (this.playsOnOpening) this.play();
    this.playsOnOpening = false;
  }
}
