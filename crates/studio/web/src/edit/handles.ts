import { BufferGeometry, Line, LineBasicMaterial, MathUtils, Quaternion, Vector3 } from "three";
import type { Result } from "../api";
import { frameShowing, type Player } from "../state/player";
import { ring } from "../ui/controls";
import { ARROWS, CLICK_PIXELS, drag, h, refill } from "../ui/dom";
import { jointLabel } from "../ui/words";
import type { View } from "../view/view";
import type { Keys } from "./keys";

/** An arrow key's step. */
const NUDGE_PIXELS = 8;
/** How far a joint turns for each pixel of a drag, in radians. */
const TURN_PER_PIXEL = 0.012;
/** How far the path of the selected key's joint is drawn, before and after the key. */
const TRAIL_SECONDS = 0.5;

/** Rings on the joints. Moving or turning one, by pointer or by arrow keys, sets a key. */
export class Handles {
  dragging = false;
  turning = false;
  private readonly layer = h("div", "handles overlay");
  private readonly trail = new Line(
    new BufferGeometry(),
    new LineBasicMaterial({ color: 0xffe2b8, depthTest: false, transparent: true }),
  );
  private trailOf: { result: Result | null; key: string } = { result: null, key: "" };
  /** The handle that is being moved, and where to in the world. It does not wait for the server. */
  private moving: { handle: number; frame: number; goal: Vector3 } | null = null;

  constructor(
    private readonly view: View,
    private readonly player: Player,
    private readonly keys: Keys,
  ) {
    view.element.append(this.layer);
    view.scene.add(this.trail);
    view.onDrawn = () => this.place();
  }

  /** `settled` says that the server has answered every change. */
  show(settled: boolean): void {
    if (settled && !this.dragging && this.moving) {
      this.moving = null;
      this.view.invalidate();
    }
    const handles = this.player.result?.handles ?? [];
    refill(this.layer, [handles, this.turning], () =>
      handles.map(({ name, moves }, index) =>
        Object.assign(this.make(name, index), { hidden: !moves && !this.turning }),
      ),
    );
    this.layer.classList.toggle("turning", this.turning);
    this.place();
    this.layer.classList.toggle("playing", this.player.playing);
    this.drawTrail();
  }

  private make(name: string, handle: number): HTMLElement {
    const label = jointLabel(name);
    const element = ring(`${this.turning ? "Turn" : "Move"} ${label}`, label);
    element.onpointerdown = (start) => {
      if (start.button !== 0) return;
      this.player.pause();
      const follow = this.grab(handle, name);
      let moved = false;
      const move = (event: PointerEvent) => {
        const [across, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
        moved ||= Math.hypot(across, down) >= CLICK_PIXELS;
        if (moved) follow(across, down, event.shiftKey);
      };
      this.dragging = true;
      this.player.orbit.following = false;
      drag(element, start, move, () => {
        this.dragging = false;
        this.player.orbit.following = true;
        // The arrow keys go back to stepping through frames.
        element.blur();
        this.keys.changed.emit();
      });
    };
    element.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      this.player.pause();
      const step = NUDGE_PIXELS * (event.shiftKey ? 4 : 1);
      this.grab(handle, name)(arrow[0] * step, arrow[1] * step, false);
    };

    return element;
  }

  /** Gives what follows a drag from here. A turn across rolls the joint in the picture, or with `twists` turns it about the upright. */
  private grab(handle: number, joint: string): (across: number, down: number, twists: boolean) => void {
    const [from, eye] = [this.positionOf(handle), this.view.orbit.camera.quaternion];
    if (!this.turning) return (across, down) => this.move(handle, this.view.shift(from, across, down));
    const about = (turn: Vector3) => new Quaternion().setFromAxisAngle(turn.clone().normalize(), turn.length());
    const before = about(new Vector3(...(this.keys.at(joint)?.turn ?? [0, 0, 0])).multiplyScalar(MathUtils.DEG2RAD));
    return (across, down, twists) => {
      const by = new Vector3(down, twists ? across : 0, twists ? 0 : -across).applyQuaternion(eye);
      const { x, y, z, w } = about(by.multiplyScalar(TURN_PER_PIXEL)).multiply(before);
      const turn = new Vector3(x, y, z).setLength(2 * Math.acos(Math.min(Math.abs(w), 1)) * MathUtils.RAD2DEG);
      this.keys.pose(
        joint,
        { turn: turn.multiplyScalar(w < 0 ? -1 : 1).toArray() },
        `turn ${handle} ${this.player.frame}`,
      );
    };
  }

  private positionOf(handle: number): Vector3 {
    const { moving, player } = this;
    if (moving?.handle === handle && moving.frame === player.frame) return moving.goal;
    return player.avatar.jointPosition(player.result?.handles[handle]?.joint ?? 0);
  }

  private move(handle: number, goal: Vector3): void {
    const { result, frame } = this.player;
    if (!result) return;
    this.moving = { handle, frame, goal };
    const joint = result.handles[handle]?.name ?? "";
    // Within a hold, it is the place of the hold that changes.
    const keyed = frameShowing(result, this.keys.at(joint)?.time ?? this.player.sourceTime);
    const anchor = new Vector3().fromArray(result.anchors, (keyed * result.handles.length + handle) * 3);
    const offset = goal.clone().sub(anchor).divideScalar(result.clock.size).toArray();
    this.keys.pose(joint, { offset }, `reach ${handle} ${frame}`);
    this.place();
  }

  private place(): void {
    const { result, time } = this.player;
    if (!result) return;
    const here = this.keys.placed.filter((key) => Math.abs((key.time ?? Infinity) - time) < 0.51 * result.frameTime);
    this.layer.querySelectorAll("button").forEach((element, handle) => {
      this.view.place(element, this.positionOf(handle));
      const key = here.find(({ joint }) => joint === result.handles[handle]?.name);
      element.classList.toggle("keyed", key !== undefined);
      element.classList.toggle("missed", key?.miss != null);
    });
  }

  private drawTrail(): void {
    const { result, avatar, frame, lastFrame } = this.player;
    const { selected } = this.keys;
    const key = JSON.stringify(selected);
    if (result === this.trailOf.result && key === this.trailOf.key) return;
    this.trailOf = { result, key };
    const joint = result?.handles.find(({ name }) => name === selected?.joint)?.joint;
    const time = this.keys.placed.find(
      ({ joint, moment }) => joint === selected?.joint && moment === selected.moment,
    )?.time;
    const points: Vector3[] = [];
    if (result && joint !== undefined && time != null) {
      const last = Math.min((time + TRAIL_SECONDS) / result.frameTime, lastFrame);
      for (let at = Math.max(Math.round((time - TRAIL_SECONDS) / result.frameTime), 0); at <= last; at += 0.5) {
        avatar.pose(result.poses, at);
        points.push(avatar.jointPosition(joint));
      }
      avatar.pose(result.poses, frame);
    }
    this.trail.geometry.dispose();
    this.trail.geometry = new BufferGeometry().setFromPoints(points);
    this.trail.visible = points.length > 1;
    this.view.invalidate();
  }
}
