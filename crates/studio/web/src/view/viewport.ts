import { NeutralToneMapping, PCFShadowMap, WebGLRenderer } from "three";
import { h } from "../ui/dom";
import { Orbit } from "./orbit";
import { View } from "./view";

const MOST_PIXEL_RATIO = 2;

/**
 * The page's one WebGL canvas. It lies clear over the stage, and draws each view where that view's element is,
 * so that CSS lays views out. Nothing is drawn until `invalidate` is called.
 */
export class Viewport {
  readonly canvas = h("canvas", { class: "viewport", "aria-hidden": "true" });
  private readonly renderer = makeRenderer(this.canvas);
  private readonly views: View[] = [];
  private readonly resizes = new ResizeObserver(() => this.invalidate());
  private pending = false;
  private size = "";

  constructor() {
    this.resizes.observe(this.canvas);
    this.canvas.addEventListener("webglcontextrestored", this.invalidate);
  }

  /** A new view, drawn whenever its `element` is on the stage. Views that share an orbit share a camera. */
  view(label: string, orbit = new Orbit(this.invalidate)): View {
    const view = new View(label, orbit, this.invalidate);
    if (!this.renderer)
      view.element.append(h("p", "empty", "This browser has WebGL 2 switched off, so nothing can be drawn."));
    this.views.push(view);
    this.resizes.observe(view.element);
    return view;
  }

  /** Draws once before the next paint. */
  readonly invalidate = (): void => {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      this.draw();
    });
  };

  get shown(): View[] {
    return this.views.filter((view) => view.element.offsetWidth > 0 && view.element.offsetHeight > 0);
  }

  private draw(): void {
    const { renderer } = this;
    if (!renderer) return;
    const whole = this.canvas.getBoundingClientRect();
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const size = [whole.width, whole.height, ratio].join();
    if (size !== this.size) renderer.setDrawingBufferSize(whole.width, whole.height, ratio);
    this.size = size;
    renderer.setScissorTest(false);
    renderer.clear();
    renderer.setScissorTest(true);
    for (const view of this.shown) {
      const { left, bottom, width, height } = view.element.getBoundingClientRect();
      renderer.setViewport(left - whole.left, whole.bottom - bottom, width, height);
      renderer.setScissor(left - whole.left, whole.bottom - bottom, width, height);
      view.prepare(width / height);
      renderer.render(view.scene, view.orbit.camera);
      view.onDrawn?.();
    }
  }
}

function makeRenderer(canvas: HTMLCanvasElement): WebGLRenderer | null {
  const context = canvas.getContext("webgl2", { antialias: true, alpha: true });
  if (!context) return null;
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.setClearColor(0, 0);
  renderer.autoClear = false;
  renderer.toneMapping = NeutralToneMapping;
  renderer.shadowMap.enabled = true;
  renderer.shadowMap.type = PCFShadowMap;
  return renderer;
}
