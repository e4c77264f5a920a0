import type { Studio } from "../state/studio";
import type { Amplitudes } from "../types";
import { corner, section, type Section } from "../ui/controls";
import { h, refill } from "../ui/dom";

const MOST_GAIN = 2;
/** The chart's height spans this many factors of ten in amplitude. */
const DECADES = 3;
const COLUMNS_PER_BAND = 22;
const CHART_PIXELS = { width: 528, height: 192 };

function bandLabel(edges: number[], band: number): string {
  const [low, high] = [edges[band - 1], edges[band]];
  if (low === undefined) return `Below ${high ?? Infinity} Hz`;
  return high === undefined ? `Above ${low} Hz` : `${low} to ${high} Hz`;
}

/** The amplitude in each column of the chart, on which every band is an octave wide. */
function columnsOf({ step, amplitudes, edges }: Amplitudes): number[] {
  const entryAt = (column: number) => ((edges[0] ?? 1) * 2 ** (column / COLUMNS_PER_BAND - 1)) / step;
  return Array.from({ length: (edges.length + 1) * COLUMNS_PER_BAND }, (_, column) => {
    const entry = Math.max(entryAt(column), 1);
    const [below = 0, above = 0] = amplitudes.slice(Math.floor(entry));
    return Math.max(
      below + (above - below) * (entry % 1),
      ...amplitudes.slice(Math.ceil(entry), Math.ceil(entryAt(column + 1))),
    );
  });
}

function paint(canvas: HTMLCanvasElement, spectrum: Amplitudes, gains: number[]): void {
  const context = canvas.getContext("2d");
  if (!context) return;
  const { width, height } = canvas;
  const columns = columnsOf(spectrum);
  const top = MOST_GAIN * Math.max(...columns, 1e-6);
  const curve = (gainOf: (band: number) => number) => {
    const path = new Path2D();
    path.moveTo(-4, height + 4);
    columns.forEach((amplitude, column) => {
      const level = Math.log10((amplitude * gainOf(Math.floor(column / COLUMNS_PER_BAND))) / top) / DECADES;
      path.lineTo((column / (columns.length - 1)) * (width + 8) - 4, Math.min(-level, 1.02) * height);
    });
    path.lineTo(width + 4, height + 4);
    return path;
  };
  const changed = curve((band) => gains[band] ?? 1);
  context.reset();
  Object.assign(context, { fillStyle: "#4d94ff38", strokeStyle: "#9aa2b266", lineWidth: 2, lineJoin: "round" });
  context.stroke(curve(() => 1));
  context.fill(changed);
  context.strokeStyle = "#6aa6ff";
  context.stroke(changed);
}

/** A slider for each octave, standing on the spectrum of the motion. */
export function bandsSection(studio: Studio): Section {
  const canvas = h("canvas", { ...CHART_PIXELS, role: "img", "aria-label": "Spectrum of the motion" });
  const [sliders, scale, readouts] = [h("div", "band-sliders"), h("div", "band-scale"), h("div", "band-gains")];
  const reset = corner("Reset", () => studio.edit(({ gains }) => gains.fill(1)));
  readouts.ariaHidden = scale.ariaHidden = "true";

  const makeSlider = (label: string, band: number) => {
    const input = h("input", { type: "range", min: 0, max: MOST_GAIN, step: 0.05, "aria-label": label, title: label });
    const set = (gain: number) => studio.edit(({ gains }) => (gains[band] = gain), `gain ${band}`);
    input.oninput = () => set(input.valueAsNumber);
    input.ondblclick = () => set(1);
    return input;
  };

  const show = () => {
    const gains = studio.edits?.gains ?? [];
    const spectrum = studio.result?.spectrum;
    reset.hidden = gains.every((gain) => gain === 1);
    if (!spectrum) return;
    const { edges } = spectrum;
    refill(sliders, edges, () => gains.map((_, band) => makeSlider(bandLabel(edges, band), band)));
    refill(scale, edges, () =>
      edges.map((edge, index) => h("span", {}, index === edges.length - 1 ? `${edge} Hz` : String(edge))),
    );
    refill(readouts, [gains, spectrum], () => {
      sliders.querySelectorAll("input").forEach((input, band) => (input.valueAsNumber = gains[band] ?? 1));
      paint(canvas, spectrum, gains);
      return gains.map((gain) => h("span", gain === 1 ? "" : "changed", `${Number(gain.toFixed(2))}×`));
    });
  };
  return {
    element: section("Frequencies", reset, h("div", "bands", readouts, h("div", "chart", canvas, sliders), scale)),
    show,
  };
}
