import { exportFile, setOutput } from "../api";
import { same } from "../state/edits";
import type { Studio } from "../state/studio";
import { download } from "../ui/dom";
import { messageOf, showMessage } from "../ui/messages";

function sizeLabel(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Downloads what is shown, and adds it to the project's outputs. */
export async function exportCurrent(studio: Studio, format: string): Promise<void> {
  const [shown, steps] = [studio.document, studio.steps];
  await studio.refresh();
  const take = studio.document;
  if (!take || take.id !== shown?.id || !same(steps, studio.steps))
    throw new Error("This take has just been changed elsewhere, so it was not exported. Look at it again first.");
  if (studio.project.unsaved) throw new Error("The last edit is not saved yet, so the take was not exported.");
  const name = `${take.name.replace(/\.[^.]+$/, "")}${["shot", "set"].includes(take.origin) ? "" : "-edited"}.${format}`;
  const dismiss =
    format === "mp4" ? showMessage("Drawing the video, which takes about as long as it plays.") : undefined;
  const file = await exportFile(take, format).finally(dismiss);
  const kept = setOutput(take, format, true).catch((error: unknown) => showMessage(messageOf(error), "warning"));
  await kept.then(() => studio.refresh()).finally(() => download(name, file));
  showMessage(`Exported ${name} (${sizeLabel(file.size)}).`);
}
