import { DirectionalLight, HemisphereLight, Scene, Vector3 } from "three";
import { h } from "../ui/dom";
import { Floor } from "./floor";
import type { Orbit } from "./orbit";

/** Toward the key light, in the subject's heights. */
const SUN = new Vector3(-0.8, 2.7, 1.9);

/** A lit floor with a camera. Make one with `Viewport.view`, and add an `Avatar` or `Bones` to its scene. */
export class View {
  /** Give a child the class `overlay` to lay it over the picture. */
  readonly element: HTMLElement;
  readonly caption: HTMLElement;
  readonly scene = new Scene();
  /** Called after each drawing, while the camera is still this view's. */
  onDrawn: (() => void) | null = null;
  private readonly floor = new Floor();
  private readonly sun = new DirectionalLight(0xfff3e2, 2.3);

  constructor(
    label: string,
    readonly orbit: Orbit,
    readonly invalidate: () => void,
  ) {
    this.caption = h("span", "caption", label);
    this.element = h("div", { class: "view", role: "group", "aria-label": label }, this.caption);
    orbit.listen(this.element);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(1024);
    this.sun.shadow.radius = 3;
    const rim = new DirectionalLight(0xa9c4ff, 1.5);
    rim.position.set(2.4, 1.2, -1);
    this.scene.add(new HemisphereLight(0xdfe7ff, 0x4a433d, 1.5), this.sun, this.sun.target, rim, this.floor);
  }

  /** Brings the camera, the light and the floor to the subject. */
  prepare(aspect: number): void {
    const { centre, height } = this.orbit;
    this.orbit.aim(aspect);
    this.floor.place(centre, height);
    this.sun.target.position.copy(centre).setY(centre.y + height / 2);
    this.sun.position.copy(this.sun.target.position).addScaledVector(SUN, height);
    const { shadow } = this.sun;
    const reach = 1.1 * height;
    shadow.normalBias = 0.012 * height;
    Object.assign(shadow.camera, {
      left: -reach,
      right: reach,
      top: reach,
      bottom: -reach,
      near: height,
      far: 7 * height,
    });
    shadow.camera.updateProjectionMatrix();
  }

  /** Moves an overlay from the view's top left to where a point of the world is drawn. */
  place(overlay: HTMLElement, point: Vector3): void {
    const { x, y } = point.clone().project(this.orbit.camera);
    overlay.style.translate = `${((1 + x) / 2) * this.element.clientWidth}px ${((1 - y) / 2) * this.element.clientHeight}px`;
  }

  /** A point of the world, moved by pixels across the picture and no nearer to the camera. */
  shift(point: Vector3, across: number, down: number): Vector3 {
    const step = new Vector3((2 * across) / this.element.clientWidth, (-2 * down) / this.element.clientHeight, 0);
    return point.clone().project(this.orbit.camera).add(step).unproject(this.orbit.camera);
  }
}
