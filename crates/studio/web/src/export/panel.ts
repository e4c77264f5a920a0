import { Download, X } from "lucide";
import { setOutput, type DocumentInfo, type ExportFormat } from "../api";
import type { App, Panel } from "../panel";
import { otherSteps, type Edits } from "../state/edits";
import type { Studio } from "../state/studio";
import { Timeline } from "../timeline/timeline";
import { button, hint, iconButton, itemList, relabel, section } from "../ui/controls";
import { h, refill } from "../ui/dom";
import { count, percent, span, stepLabel } from "../ui/words";
import { noteItems } from "../view/notes";
import { playerPanel } from "../view/stage";

import { exportCurrent } from "./save";

const STORED_FORMAT = "posewright.format";

/** What the controls have done, and then the other steps. */
function stepsOf(
  { session, steps }: Studio,
  { sequence, set, layers, steer, loop, repair, trim, blend, gains, age, childlike, character, warp }: Edits,
): string[] {
  const other = session?.documents.find(({ clip }) => clip === blend?.clip);
  const worn = session?.characters.find(({ id }) => id === character);
  const keys = warp.reach.length + warp.retime.length;
  return [
    sequence && `${count(sequence.length, "clip")} joined`,
    set && `A set of ${count(set.clips.length, "clip")}`,
    layers.length > 0 && count(layers.length, "layer"),
    steer && "Steered",
    loop && "A loop",
    repair.on && (repair.marks.length > 0 ? `Repaired, ${count(repair.marks.length, "mark")}` : "Repaired"),
    trim && `Trimmed to ${span(trim.start, trim.end)}`,
    blend && `${percent(blend.weight)} ${other?.name ?? blend.clip}`,
    gains.some((gain) => gain !== 1) && "Filtered",
    age !== null && `Age ${age}`,
    childlike > 0 && `${percent(childlike)} childlike`,
    worn && `On ${worn.name}`,
    keys > 0 && count(keys, "key"),
    ...otherSteps(steps).map(stepLabel),
  ].filter((step) => typeof step === "string");
}

function formatLabel(extension: string): string {
  return extension === "gltf" ? "glTF" : extension.toUpperCase();
}

/** The result as a file in any format, and the project's outputs of it. */
export function exportPanel(app: App): Panel {
  const { studio, player } = app;
  const view = app.viewport.view("What will be exported", player.orbit);
  const steps = h("ul", { class: "steps overlay", "aria-label": "What was done" });
  view.element.append(steps);
  const formats = h("div", { class: "formats", role: "radiogroup", "aria-label": "Format" });
  const notes = h("ul", { class: "notes", "aria-label": "Notes" });
  const outputs = itemList("Outputs");
  const command = h("code");
  const outputsSection = section("Outputs", hint(command, " writes these again, without the studio."), outputs);
  const notesSection = section("Warnings", notes);

  const extension = () => {
    const possible = studio.result?.exports ?? [];
    return possible.find((each) => each === localStorage.getItem(STORED_FORMAT)) ?? possible[0] ?? "";
  };
  const save = button("Export", () => exportCurrent(studio, extension()).catch(studio.fail), {
    icon: Download,
    kind: "primary",
  });

  const outputItems = (take: DocumentInfo) =>
    take.outputs.map(({ file, exported }) => {
      const remove = () => setOutput(take, exported ?? "", false).then(() => studio.refresh());
      const end = exported !== null && iconButton(X, `Remove the output ${file}`, remove);
      return h("li", {}, h("span", "item", h("b", {}, file)), end);
    });

  const formatChoice = ({ extension: value, description }: ExportFormat) => {
    const disabled = !studio.result?.exports.includes(value);
    const input = h("input", {
      type: "radio",
      name: "format",
      value,
      disabled,
      checked: value === extension(),
      "data-key": value,
    });
    input.onchange = () => {
      localStorage.setItem(STORED_FORMAT, value);
      show();
    };
    return h("label", {}, input, h("b", {}, formatLabel(value)), h("small", {}, description));
  };

  const show = () => {
    const { edits, result, session } = studio;
    refill(formats, [result?.exports, extension(), session?.writes], () => {
      relabel(save, `Export ${formatLabel(extension())}`, Download);
      return session?.writes.map(formatChoice) ?? [];
    });
    save.disabled = !result || studio.problem !== null || result.failures.length > 0;
    const take = studio.document;
    outputsSection.hidden = !take?.outputs.length;
    command.textContent = `posewright run ${session?.project.split(/[/\\]/).at(-1) ?? ""}`;
    refill(outputs, [take?.id, take?.outputs], () => (take ? outputItems(take) : []));
    const rate = result && `${count(result.frames, "frame")} at ${Number((1 / result.frameTime).toFixed(2))} fps`;
    const done = edits && rate ? [rate, ...stepsOf(studio, edits)] : [];
    refill(steps, done, () => done.map((step) => h("li", {}, step)));
    const warnings = result?.notes.filter(({ warning }) => warning) ?? [];
    notesSection.hidden = warnings.length === 0;
    refill(notes, warnings, () => noteItems(warnings));
  };

  const sections = [section("Format", save, formats), outputsSection, notesSection];
  return playerPanel(app, {
    views: [view],
    sections,
    footer: new Timeline(player).element,
    showsSets: true,
    show,
  });
}
