import { MathUtils, PerspectiveCamera, Vector3, type Vector3Like } from "three";
import { clamp, drag } from "../ui/dom";

const FIELD_DEGREES = 30;
const HOME = { yaw: 0.42, pitch: 0.17 };
const RADIANS_PER_PIXEL = 0.007;
const ZOOM_PER_PIXEL = 0.0012;
/** How much is in view at first, in the subject's heights: raised hands above, and spread arms across. */
const FRAMED = { height: 1.5, width: 1.15 };
/** How far the subject strays before the camera goes along, in its heights. Sway does not shake the picture. */
const DEAD_ZONE = 0.14;

/** A camera that turns about a subject and follows it over the floor. */
export class Orbit {
  readonly camera = new PerspectiveCamera(FIELD_DEGREES);
  /** The place on the floor that is looked over, in the world. */
  readonly centre = new Vector3();
  /** The subject's, in metres. */
  height = 1.75;
  following = true;
  private readonly pan = new Vector3();
  private yaw = HOME.yaw;
  private pitch = HOME.pitch;
  private zoom = 1;

  constructor(private readonly changed: () => void) {}

  /** Fits the picture to a subject of this height in metres, standing there on a floor at the height `ground`. */
  frame(height: number, place: Vector3Like, ground = 0): void {
    this.height = height;
    this.centre.set(place.x, ground, place.z);
    this.changed();
  }

  follow(place: Vector3Like): void {
    const away = new Vector3(place.x - this.centre.x, 0, place.z - this.centre.z);
    const excess = away.length() - DEAD_ZONE * this.height;
    if (this.following && excess > 0) this.centre.add(away.setLength(excess));
  }

  /** Radians from the front toward +X, and above the horizon. */
  turnTo(yaw: number, pitch: number): void {
    this.yaw = yaw;
    this.pitch = clamp(pitch, -0.1, 1.55);
    this.changed();
  }

  reset(): void {
    this.pan.set(0, 0, 0);
    this.zoom = 1;
    this.turnTo(HOME.yaw, HOME.pitch);
  }

  zoomBy(factor: number): void {
    this.zoom = clamp(this.zoom * factor, 0.12, 8);
    this.changed();
  }

  /** Lets the pointer turn, pan and zoom the camera over `element`. */
  listen(element: HTMLElement): void {
    element.addEventListener("pointerdown", (start) => {
      if (start.target !== element) return;
      let last = start;
      drag(element, start, (event) => {
        const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
        last = event;
        if (start.button !== 0 || start.shiftKey)
          this.slide(across / element.clientHeight, down / element.clientHeight);
        else this.turnTo(this.yaw - across * RADIANS_PER_PIXEL, this.pitch + down * RADIANS_PER_PIXEL);
      });
    });
    const onWheel = (event: WheelEvent) => {
      event.preventDefault();
      this.zoomBy(Math.exp(event.deltaY * ZOOM_PER_PIXEL));
    };
    element.addEventListener("wheel", onWheel, { passive: false });
    element.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** Places the camera for a view of this width over height. */
  aim(aspect: number): void {
    const { camera } = this;
    const span = this.zoom * this.height * Math.max(FRAMED.height, FRAMED.width / aspect);
    const distance = span / 2 / Math.tan(MathUtils.degToRad(FIELD_DEGREES / 2));
    const target = this.centre.clone().add(this.pan);
    target.y += 0.57 * this.height;
    camera.position.setFromSphericalCoords(distance, Math.PI / 2 - this.pitch, this.yaw).add(target);
    camera.lookAt(target);
    Object.assign(camera, { aspect, near: distance / 50, far: distance + 40 * this.height });
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  /** By shares of the view's height. */
  private slide(across: number, down: number): void {
    const span = this.zoom * this.height * FRAMED.height;
    this.pan.add(new Vector3(-across * span, down * span, 0).applyQuaternion(this.camera.quaternion));
    this.changed();
  }
}
