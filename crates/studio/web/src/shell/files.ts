import { FileUp } from "lucide";
import { ApiError, upload, type UploadOptions } from "../api";
import type { Studio } from "../state/studio";
import { button, emptyState, hint, select } from "../ui/controls";
import { chooseFiles, h } from "../ui/dom";
import { messageOf, showDialog, showMessage } from "../ui/messages";

const VIDEO = /\.(mp4|m4v|mov|webm|mkv|ogv|avi)$/i;
/** A refusal that names one of these flags can be met by saying more about the file. */
const ASKS_FOR_OPTIONS = /--(layout|unit|(input-)?fps)\b/;
const UNITS = [
  ["", "Guess"],
  ["1", "Metres"],
  ["0.01", "Centimetres"],
  ["0.001", "Millimetres"],
  ["0.0254", "Inches"],
] as const;
const MEGABYTE = 2 ** 20;

/** Takes in the files that are dropped on the page or chosen. */
export class Files {
  readonly dropZone = h(
    "div",
    { class: "drop-zone", hidden: true },
    emptyState(FileUp, "Drop to open", "Motion files, glTF or VRM characters, and videos to track."),
  );
  /** What each document was read from, so that it can be read again with other options. */
  readonly sources = new Map<string, { files: File[]; options: UploadOptions }>();
  /** The files that are being read. */
  readonly reading = new Set<File>();

  constructor(
    private readonly studio: Studio,
    private readonly onVideos: (files: File[]) => void,
  ) {
    addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      this.dropZone.hidden = false;
    });
    this.dropZone.ondragleave = () => (this.dropZone.hidden = true);
    addEventListener("drop", (event) => {
      event.preventDefault();
      this.dropZone.hidden = true;
      void this.open([...(event.dataTransfer?.files ?? [])]);
    });
  }

  async choose(): Promise<void> {
    await this.open(await chooseFiles());
  }

  /** The current take moves onto the character, even if that brings motion of its own. */
  async chooseCharacter(): Promise<void> {
    await this.open(await chooseFiles(".vrm,.glb,.gltf,.bin,.fbx,image/*"), {}, true);
  }

  /** Any failure becomes a message. */
  async open(all: File[], options: UploadOptions = {}, toWear = false): Promise<void> {
    const videos = all.filter(({ name }) => VIDEO.test(name));
    const files = all.filter((file) => !videos.includes(file));
    if (videos.length > 0) this.onVideos(videos);
    if (files.length === 0) return;
    for (const file of files) this.reading.add(file);
    this.studio.changed.emit();
    await this.send(files, options, toWear).catch((error: unknown) => {
      if (ASKS_FOR_OPTIONS.test(messageOf(error))) this.askForOptions(files, options, messageOf(error));
      else this.studio.fail(error);
    });
    for (const file of files) this.reading.delete(file);
    this.studio.changed.emit();
  }

  /** Asks for what the files do not say about themselves, and reads them with it. */
  askForOptions(files: File[], known: UploadOptions, reason: string): void {
    const layout = h("input", { type: "text", placeholder: "Guess", value: known.layout });
    const fps = h("input", {
      type: "number",
      min: 1,
      step: "any",
      placeholder: "For a file with no times",
      value: known.fps,
    });
    let { unit } = known;
    const units = select("Unit", UNITS, (value) => (unit = Number(value) || undefined));
    units.set(String(unit ?? ""));
    const read = () => {
      dialog.close();
      return this.open(files, {
        ...known,
        layout: layout.value.trim() || undefined,
        fps: fps.valueAsNumber || undefined,
        unit,
      });
    };
    const dialog = showDialog(
      "How to read the file",
      hint(reason),
      h("label", "field", h("span", {}, "Layout"), layout),
      h("label", "field", h("span", {}, "Frame rate"), fps),
      units.element,
      button("Read", read, { kind: "primary" }),
    );
    dialog.classList.add("narrow");
  }

  private async send(files: File[], options: UploadOptions, toWear: boolean): Promise<void> {
    const { studio } = this;
    const limit = studio.session?.uploadLimit ?? Infinity;
    if (files.reduce((bytes, { size }) => bytes + size, 0) > limit) {
      throw new ApiError(
        `The studio takes ${Math.floor(limit / MEGABYTE)} MB at a time. Use the command line for more.`,
        413,
      );
    }
    // A dropped folder cannot be read, and would look like a lost server.
    for (const file of files) {
      await file
        .slice(0, 1)
        .arrayBuffer()
        .catch(() => {
          throw new Error(`${file.name} cannot be read. If it is a folder, drop the files in it.`);
        });
    }
    const { documents, characters, problems } = await upload(files, options);
    for (const problem of problems) showMessage(problem, "error");
    for (const { id } of documents) this.sources.set(id, { files, options });
    const character = characters.at(-1);
    const wears = character !== undefined && (toWear || documents.length === 0);
    await studio.refresh(wears ? undefined : documents.at(-1)?.id);
    if (!wears) return;
    if (character.humanoid && studio.document?.humanoid) studio.edit((recipe) => (recipe.character = character.id));
    else showMessage(`${character.name} was added. To wear it, both it and the take must be humanoid.`, "warning");
  }
}
