import type { Figure } from "../api";
import { Avatar } from "../view/avatar";
import { Bones } from "../view/bones";
import type { View } from "../view/view";
import type { Viewport } from "../view/viewport";

export interface CaptureScene {
  figure: Figure;
  /** Its pose until someone is seen. */
  standing: number[];
  /** Of the joints of the two skeletons. */
  parents: (number | null)[];
  /** Whether VMC is being sent. */
  sending: boolean;
}

export interface CapturePose {
  seen: boolean;
  /** x, y, z for each joint. Null where the tracker gave none. */
  raw: (number | null)[];
  repaired: number[];
  states: number[];
  /** For `Avatar.pose`. */
  nodes: number[];
  /** For `Avatar.morph`. */
  morphs: [string, number][];
}

/** The paper's views of the raw skeleton, the repaired one and the avatar, through one camera. */
export class Views {
  readonly elements: HTMLElement[];
  private readonly view: View;
  private readonly skeletons: View;
  private readonly raw = new Bones();
  private readonly repaired = new Bones();
  private readonly avatar = new Avatar();
  private parents: (number | null)[] = [];
  /** Whether the poses that come are for the skin that is on. */
  private skinned = false;

  constructor(viewport: Viewport) {
    const raw = viewport.view("Raw");
    const repaired = viewport.view("Repaired", raw.orbit);
    this.view = viewport.view("Avatar");
    // Nearly from the front, as the camera sees the performer.
    for (const { orbit } of [raw, this.view]) orbit.turnTo(0.2, 0.12);
    raw.scene.add(this.raw);
    repaired.scene.add(this.repaired);
    this.view.scene.add(this.avatar);
    this.elements = [raw, repaired, this.view].map(({ element }) => element);
    this.skeletons = raw;
  }

  async loadScene({ figure, standing, parents }: CaptureScene): Promise<void> {
    this.parents = parents;
    this.skinned &&= this.avatar.figure?.skin === figure.skin;
    if (!(await this.avatar.setFigure(figure))) return;
    if (!this.skinned) this.avatar.pose(standing);
    this.skinned = true;
    this.view.orbit.frame(this.avatar.height, this.avatar.place);
  }

  show({ seen, raw, repaired, states, nodes, morphs }: CapturePose): void {
    if (!seen) {
      this.clear();
      return;
    }
    this.raw.visible = this.repaired.visible = true;
    const positions = raw.map((number) => number ?? NaN);
    this.raw.show(this.parents, positions, states, repaired);
    this.repaired.show(this.parents, repaired);
    this.skeletons.orbit.follow({ x: repaired[0] ?? 0, y: 0, z: repaired[2] ?? 0 });
    if (this.skinned) {
      this.avatar.pose(nodes);
      for (const [name, weight] of morphs) this.avatar.morph(name, weight);
      this.avatar.settleLive();
      this.view.orbit.follow(this.avatar.place);
    }
    this.view.invalidate();
  }

  /** The skeletons go, and the avatar holds its pose. */
  clear(): void {
    if (this.raw.visible) this.view.invalidate();
    this.raw.visible = this.repaired.visible = false;
  }
}
