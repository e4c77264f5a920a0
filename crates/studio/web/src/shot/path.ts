/** A path on the floor, drawn point by point. */

import { BufferGeometry, Line, LineBasicMaterial, Plane, Raycaster, Vector2, Vector3 } from "three";
import type { Player } from "../state/player";
import type { Studio } from "../state/studio";
import { ring } from "../ui/controls";
import { ARROWS, drag, h, refill } from "../ui/dom";
import type { View } from "../view/view";

type Point = [x: number, z: number];

/** An arrow key's step, and how far ahead a point is put from the keyboard, in metres. */
const STEP = 0.25;
const AHEAD = 2;
/** How much further off the camera goes while a path is drawn. */
const OVERVIEW = 4;

export class PathTool {
  drawing = false;
  private readonly layer = h("div", "handles overlay");
  private readonly line = new Line(new BufferGeometry(), new LineBasicMaterial({ color: 0xe8b877, depthTest: false }));

  constructor(
    private readonly view: View,
    private readonly studio: Studio,
    private readonly player: Player,
  ) {
    view.element.append(this.layer);
    view.scene.add(this.line);
    view.onDrawn = () => this.place();
    this.layer.onpointerdown = (event) =>
      event.button === 0 && event.target === this.layer && this.add(this.under(event));
  }

  /** In the performer's metres. */
  private get points(): Point[] {
    return this.studio.edits?.steer?.through ?? [];
  }

  private get size(): number {
    return this.player.result?.clock.size ?? 1;
  }

  /** The camera looks down from where the clip starts, and stays there. */
  draw(drawing: boolean): void {
    const { orbit, avatar } = this.player;
    if (drawing === this.drawing) return;
    this.drawing = drawing;
    orbit.following = !drawing;
    orbit.reset();
    if (drawing) {
      this.player.seekFrame(0);
      orbit.frame(orbit.height, avatar.place, orbit.centre.y);
      orbit.turnTo(0, Math.PI / 2);
      orbit.zoomBy(OVERVIEW);
    }
    this.player.changed.emit();
  }

  /** The first point is where the clip starts. */
  add(point?: Point): void {
    const { x, z } = this.player.orbit.centre;
    const points = this.points.length > 0 ? this.points : [[x / this.size, z / this.size] as Point];
    const [lastX = 0, lastZ = 0] = points.at(-1) ?? [];
    this.set([...points, point ?? [lastX, lastZ + AHEAD]], null);
  }

  set(through: Point[], gesture: string | null): void {
    this.studio.edit(
      (edits) =>
        (edits.steer = { ...edits.steer, do: "steer", turn: null, through: through.length > 1 ? through : [] }),
      gesture,
    );
  }

  show(): void {
    this.layer.classList.toggle("drawing", this.drawing);
    refill(this.layer, [this.points.length, this.drawing], () =>
      this.drawing ? this.points.map((_, place) => this.pointRing(place)) : [],
    );
    this.line.geometry.dispose();
    this.line.geometry = new BufferGeometry().setFromPoints(this.points.map((point) => this.inWorld(point)));
    this.line.visible = this.points.length > 1 && !this.studio.edits?.loop;
    this.view.invalidate();
  }

  private pointRing(place: number): HTMLElement {
    const element = ring(`Point ${place + 1} of the path`, String(place + 1));
    element.classList.add("keyed");
    element.onpointerdown = (start) =>
      start.button === 0 &&
      drag(element, start, (event) => this.set(this.points.with(place, this.under(event)), "path"));
    element.onkeydown = (event) => {
      const [[x = 0, z = 0] = [], arrow] = [this.points[place], ARROWS[event.key]];
      if (arrow) this.set(this.points.with(place, [x + STEP * arrow[0], z + STEP * arrow[1]]), "path");
      else if (event.key === "Delete") this.set(this.points.toSpliced(place, 1), null);
      else return;
      event.preventDefault();
    };
    return element;
  }

  private inWorld([x, z]: Point): Vector3 {
    return new Vector3(x * this.size, this.player.orbit.centre.y, z * this.size);
  }

  private under({ clientX, clientY }: MouseEvent): Point {
    const { left, top, width, height } = this.view.element.getBoundingClientRect();
    const { camera, centre } = this.player.orbit;
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height), camera);
    const { x, z } = caster.ray.intersectPlane(new Plane(new Vector3(0, 1, 0), -centre.y), new Vector3()) ?? centre;
    return [Number((x / this.size).toFixed(2)), Number((z / this.size).toFixed(2))];
  }

  private place(): void {
    this.layer.querySelectorAll("button").forEach((element, place) => {
      this.view.place(element, this.inWorld(this.points[place] ?? [0, 0]));
    });
  }
}
