import { Group, Mesh, PlaneGeometry, ShaderMaterial, ShadowMaterial, type Vector3 } from "three";

/** In the subject's heights. */
const GRID_RADIUS = 2.4;
const SHADOW_RADIUS = 1.3;

const vertexShader = `
  varying vec2 offset;
  varying vec2 world;
  void main() {
    offset = position.xz;
    world = (modelMatrix * vec4(position, 1.0)).xz;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

const fragmentShader = `
  uniform float cell;
  varying vec2 offset;
  varying vec2 world;
  void main() {
    vec2 cells = world / cell;
    vec2 pixels = abs(fract(cells - 0.5) - 0.5) / fwidth(cells);
    float line = 1.0 - min(min(pixels.x, pixels.y), 1.0);
    float fade = 1.0 - smoothstep(0.0, 1.0, length(offset));
    gl_FragColor = vec4(0.72, 0.77, 0.88, fade * (0.17 * fade + 0.13 * line));
  }`;

/** A pool of light that goes with the subject, over a grid that stays, so that sliding feet show. */
export class Floor extends Group {
  private readonly cell = { value: 0.5 };

  constructor() {
    super();
    const plane = new PlaneGeometry(2, 2).rotateX(-Math.PI / 2);
    const shared = { transparent: true, depthWrite: false };
    const grid = new Mesh(
      plane,
      new ShaderMaterial({ ...shared, vertexShader, fragmentShader, uniforms: { cell: this.cell } }),
    );
    const shadow = new Mesh(plane, new ShadowMaterial({ ...shared, opacity: 0.42 }));
    grid.scale.setScalar(GRID_RADIUS);
    grid.renderOrder = -2;
    shadow.scale.setScalar(SHADOW_RADIUS);
    shadow.renderOrder = -1;
    shadow.receiveShadow = true;
    this.add(grid, shadow);
  }

  /** Cells are half a metre for a person, and change by tens for a giant or a toy. */
  place(centre: Vector3, height: number): void {
    this.position.copy(centre);
    this.scale.setScalar(height);
    this.cell.value = 0.5 * 10 ** Math.round(Math.log10(height / 1.5));
  }
}
