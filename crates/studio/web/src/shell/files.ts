import { FileUp } from "lucide";
import { addExample, readAgain, upload, type DocumentInfo, type Note } from "../api";
import type { Studio } from "../state/studio";
import type { Read } from "../types";
import { button, emptyState, field, hint, select } from "../ui/controls";
import { chooseFiles, h } from "../ui/dom";
import { messageOf, showDialog, showMessage } from "../ui/messages";
import { count } from "../ui/words";
import { READ_SETTINGS, worded } from "../view/notes";

export const ANY_VIDEO = "video/*,.mkv,.mts,.m2ts";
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
    field("Layout", layout),
    field("Frame rate", fps),
    units.element,
    button("Read", read, { kind: "primary" }),
  );
  dialog.classList.add("narrow");
}

/** What a tab can take in itself. */
export interface Receiver {
  /** Gets video files that are dropped on the page or opened. */
  onVideos?(files: File[]): void;
  /** Gets a character that is chosen, in place of the current take. */
  onCharacter?(id: string | null): void;
}

interface Host {
  studio: Studio;
  panel: Receiver | null;
  showTab(tab: "capture"): void;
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

  private readonly studio: Studio;

  constructor(private readonly app: Host) {
    this.studio = app.studio;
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

  async choose(accept = ""): Promise<void> {
    await this.open(await chooseFiles(accept));
  }

  async openExample(): Promise<void> {
    await this.studio.refresh((await addExample()).clips[0]);
  }

  /** What is in view takes on the character: the live performer or puppet, or else the current take. */
  wear(id: string | null): void {
    const { panel, studio } = this.app;
    const character = studio.session?.characters.find((each) => each.id === id);
    if (panel?.onCharacter) panel.onCharacter(id);
    else if (character?.humanoid === false)
      showMessage(`${character.name} is no humanoid, so only the Puppet tab can drive it.`, "warning");
    else if (!studio.document)
      showMessage(`${character?.name ?? "The mannequin"} is ready. Your first take will be put on it.`);
    else if (character && !studio.document.humanoid)
      showMessage(`${studio.document.name} is no human motion, so it cannot be put on ${character.name}.`, "warning");
    else studio.edit((edits) => (edits.character = id));
  }

  /** The current take moves onto the character, even if that brings motion of its own. */
  async chooseCharacter(): Promise<void> {
    await this.open(await chooseFiles(".vrm,.glb,.gltf,.bin,.fbx,image/*"), {}, true);
  }

  /** Any failure becomes a message. */
  async open(all: File[], read: Partial<Read> = {}, toWear = false): Promise<void> {
    const videos = all.filter(({ name }) => VIDEO.test(name));
    const files = all.filter((file) => !videos.includes(file));
    if (videos.length > 0 && !this.app.panel?.onVideos) this.app.showTab("capture");
    const { panel } = this.app;
    for (const file of files) this.reading.add(file);
    this.studio.changed.emit();
    if (files.length > 0) await this.send(files, read, toWear).catch(this.studio.fail);
    for (const file of files) this.reading.delete(file);
    this.studio.changed.emit();
    // They come last, so that they go on a character that was dropped with them.
    if (videos.length > 0) panel?.onVideos?.(videos);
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
      throw new Error(
        `The studio takes ${Math.floor(limit / MEGABYTE)} MB at a time. Drop fewer files, or shorter ones.`,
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
    const { clips, characters, problems } = await upload(files, read);
    if (problems.length > 0) this.explain(problems, files, (answer, some) => this.open(some, answer, toWear));
    const wears = characters.length > 0 && (toWear || clips.length === 0);
    await studio.refresh(wears ? undefined : clips.at(-1));
    if (wears) this.wear(characters.at(-1) ?? null);
    for (const { name, notes } of studio.documents.filter(({ clip }) => clips.includes(clip))) {
      const warning = notes.find((note) => note.warning);
      if (warning) showMessage(`${name}: ${worded(warning)}`, "warning");
    }
  }

  /** Names each file that could not be read, with what can be done about it. */
  private explain(problems: Note[], files: File[], open: (read: Partial<Read>, files: File[]) => Promise<void>): void {
    const item = (problem: Note) => {
      const file = files.find(({ name }) => problem.text.startsWith(name));
      const then = (act: () => unknown) => () => {
        dialog.close();
        return act();
      };
      const ask = () => askHowToRead({}, messageOf(problem.text), (read) => open(read, file ? [file] : []));
      const addSkeleton = async () => open({}, [...(file ? [file] : []), ...(await chooseFiles(".asf"))]);
      const remedy = problem.settings.includes("skeleton")
        ? button("Choose its .asf…", then(addSkeleton))
        : problem.settings.some((setting) => READ_SETTINGS.includes(setting)) &&
          button("Say how to read it…", then(ask));
      return h("li", {}, h("p", {}, messageOf(problem.text)), file && remedy);
    };
    const title = `${count(problems.length, "file")} could not be opened`;
    const dialog = showDialog(title, h("ul", { class: "refused", role: "alert" }, ...problems.map(item)));
  }
}
