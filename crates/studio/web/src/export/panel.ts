import { Download, Terminal } from "lucide";
import { exportFile, script, type ExportFormat, type Recipe } from "../api";
import type { App, Panel } from "../panel";
import type { Player } from "../state/player";
import type { Studio } from "../state/studio";
import { Timeline } from "../timeline/timeline";
import { button, relabel, section } from "../ui/controls";
import { download, h, refiller } from "../ui/dom";
import { showMessage } from "../ui/messages";
import { count, percent, span } from "../ui/words";
import { noteItems } from "../view/notes";
import { playerPanel } from "../view/stage";
import { showCommands } from "./command";

const STORED_FORMAT = "posewright.format";

/** The stages that do anything, in their order. */
function stepsOf(
  { session }: Studio,
  { repair, trim, blend, gains, age, childlike, character, warp }: Recipe,
): string[] {
  const other = session?.documents.find(({ id }) => id === blend?.document);
  const worn = session?.characters.find(({ id }) => id === character);
  const keys = warp.reach.length + warp.retime.length;
  return [
    repair.on && (repair.marks.length > 0 ? `Repaired, ${count(repair.marks.length, "mark")}` : "Repaired"),
    trim && `Trimmed to ${span(trim.start, trim.end)}`,
    blend && other && `${percent(blend.weight)} ${other.name}`,
    gains.some((gain) => gain !== 1) && "Filtered",
    age !== null && `Age ${age}`,
    childlike > 0 && `${percent(childlike)} childlike`,
    worn && `On ${worn.name}`,
    keys > 0 && count(keys, "key"),
  ].filter((step) => typeof step === "string");
}

function formatLabel(extension: string): string {
  return extension === "gltf" ? "glTF" : extension.toUpperCase();
}

function sizeLabel(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** The result as a file in any format, or as the commands that make it. */
export function exportPanel(app: App, player: Player): Panel {
  const { studio } = app;
  const view = app.viewport.view("What will be exported", player.orbit);
  const steps = h("ul", { class: "steps overlay", "aria-label": "What was done" });
  view.element.append(steps);
  const formats = h("div", { class: "formats", role: "radiogroup", "aria-label": "Format" });
  const notes = h("ul", { class: "notes", "aria-label": "Notes" });
  const [fillSteps, fillFormats, fillNotes] = [refiller(steps), refiller(formats), refiller(notes)];
  const notesSection = section("Warnings", notes);

  const extension = () => {
    const possible = studio.result?.exports ?? [];
    return possible.find((each) => each === localStorage.getItem(STORED_FORMAT)) ?? possible[0] ?? "";
  };
  const stem = () => `${studio.document?.name.replace(/\.[^.]+$/, "") ?? ""}-edited`;
  const saveFile = async () => {
    if (!studio.document || !studio.recipe) return;
    const name = `${stem()}.${extension()}`;
    const file = await exportFile(studio.document.id, studio.recipe, extension());
    download(name, file);
    showMessage(`Exported ${name} (${sizeLabel(file.size)}).`);
  };
  const saveCommands = async () => {
    if (studio.document && studio.recipe)
      showCommands(await script(studio.document.id, studio.recipe, extension()), stem());
  };
  const save = button("Export", () => saveFile().catch(studio.fail), { icon: Download, kind: "primary" });
  const commands = button("Show the commands", () => saveCommands().catch(studio.fail), { icon: Terminal });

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
    const { recipe, result, session } = studio;
    fillFormats([result?.exports, extension(), session?.writes], () => {
      relabel(save, `Export ${formatLabel(extension())}`, Download);
      return session?.writes.map(formatChoice) ?? [];
    });
    save.disabled = commands.disabled = !result;
    const rate = result && `${count(result.frames, "frame")} at ${Number((1 / result.frameTime).toFixed(2))} fps`;
    const done = recipe && rate ? [rate, ...stepsOf(studio, recipe)] : [];
    fillSteps(done, () => done.map((step) => h("li", {}, step)));
    const warnings = result?.notes.filter(({ warning }) => warning) ?? [];
    notesSection.hidden = warnings.length === 0;
    fillNotes(warnings, () => noteItems(warnings));
  };

  const sections = [section("Format", formats, save, commands), notesSection];
  return playerPanel(app, player, { views: [view], sections, footer: new Timeline(player).element, show });
}
