import { FileUp } from "lucide";
import { readAgain, upload, type DocumentInfo } from "../api";
import type { Studio } from "../state/studio";
import type { Read } from "../types";
import { button, emptyState, hint, select } from "../ui/controls";
import { chooseFiles, h } from "../ui/dom";
import { messageOf, showDialog, showMessage } from "../ui/messages";
import { READ_SETTINGS, worded } from "../view/notes";

const VIDEO = /\.(mp4|m4v|mov|webm|mkv|ogv|avi|wmv|mts|m2ts|mpe?g|3gp|3g2|flv|mxf|dv|vob|y4m)$/i;
const UNITS = [
  ["", "Guess"],
  ["1", "Metres"],
  ["0.01", "Centimetres"],
  ["0.001", "Millimetres"],
  ["0.0254", "Inches"],
] as const;
const MEGABYTE = 2 ** 20;

/** Asks for what a file does not say about itself. */
export function askHowToRead(known: Partial<Read>, reason: string, use: (read: Partial<Read>) => Promise<void>): void {
  const layout = h("input", { type: "text", placeholder: "Guess", value: known.layout ?? "" });
  const placeholder = "For a file with no times";
  const fps = h("input", { type: "number", min: 1, step: "any", placeholder, value: known.input_fps ?? "" });
  let { unit } = known;
  const units = select("Unit", UNITS, (value) => (unit = Number(value) || null));
  units.set(String(unit ?? ""));
  const read = () => {
    dialog.close();
    return use({ ...known, layout: layout.value.trim() || null, input_fps: fps.valueAsNumber || null, unit });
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

/** Takes in the files that are dropped on the page or chosen. */
export class Files {
  readonly dropZone = h(
    "div",
    { class: "drop-zone", hidden: true },
    emptyState(FileUp, "Drop to open", "Motion files, glTF or VRM characters, and videos to track."),
  );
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
  async open(all: File[], read: Partial<Read> = {}, toWear = false): Promise<void> {
    const videos = all.filter(({ name }) => VIDEO.test(name));
    const files = all.filter((file) => !videos.includes(file));
    if (videos.length > 0) this.onVideos(videos);
    if (files.length === 0) return;
    for (const file of files) this.reading.add(file);
    this.studio.changed.emit();
    await this.send(files, read, toWear).catch(this.studio.fail);
    for (const file of files) this.reading.delete(file);
    this.studio.changed.emit();
  }

  async readAgain(take: DocumentInfo, read: Partial<Read>): Promise<void> {
    await readAgain(take, read)
      .then(({ clips }) => this.studio.refresh(clips[0]))
      .catch(this.studio.fail);
  }

  private async send(files: File[], read: Partial<Read>, toWear: boolean): Promise<void> {
    const { studio } = this;
    const limit = studio.session?.uploadLimit ?? Infinity;
    if (files.reduce((bytes, { size }) => bytes + size, 0) > limit) {
      throw new Error(`The studio takes ${Math.floor(limit / MEGABYTE)} MB at a time. Use the command line for more.`);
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
    const { clips, characters, problems } = await upload(files, read);
    // Reading them all again would add a second time those that have been read.
    const question = problems.find(({ settings }) => settings.some((setting) => READ_SETTINGS.includes(setting)));
    const asks = question !== undefined && clips.length + characters.length === 0;
    if (asks) askHowToRead(read, messageOf(question.text), (answer) => this.open(files, answer, toWear));
    for (const problem of problems) if (!asks || problem !== question) showMessage(worded(problem), "error");
    const wears = characters.length > 0 && (toWear || clips.length === 0);
    await studio.refresh(wears ? undefined : clips.at(-1));
    const character = studio.session?.characters.find(({ id }) => id === characters.at(-1));
    if (!wears || !character) return;
    if (character.humanoid && studio.document?.humanoid) studio.edit((edits) => (edits.character = character.id));
    else showMessage(`${character.name} was added. To wear it, both it and the take must be humanoid.`, "warning");
  }
}
