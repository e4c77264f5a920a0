import { Film, RotateCcw } from "lucide";
import type { DocumentInfo } from "../api";
import type { App } from "../panel";
import { offerToMerge } from "../repair/views";
import { ANY_VIDEO } from "../shell/files";
import { button, corner, field, hint, legend, section, select, toggle } from "../ui/controls";
import { chooseFiles, h } from "../ui/dom";
import { showMessage } from "../ui/messages";
import type { TimedImage } from "./camera";
import { waiting } from "./feed";
import { drawsInSoftware } from "./graphics";
import { LivePanel } from "./live";
import { remembered } from "./preferences";
import { type Job } from "./queue";
import { LONGEST_SIDE } from "./tracker";
import { trackWhole } from "./video";
import { type CapturePose, type CaptureScene, Views } from "./views";

interface Settings {
  character: string | null;
  mirror: boolean;
  fingers: boolean;
  vmc: string | null;
}

/** Without a GPU, drawing costs as much as tracking, so while a take is made only one pose in this many is drawn. */
const SOFTWARE_STRIDE = 4;

export class CapturePanel extends LivePanel<Settings, CaptureScene, CapturePose> {
  readonly stage: HTMLElement;
  readonly sidebar: HTMLElement;

  private readonly choices = remembered("capture", {
    mirror: true,
    fingers: true,
    accurate: true,
    vmc: "127.0.0.1:39539",
  });
  private readonly avatar = select("Character", [], (id) => this.chooseCharacter(id));
  private readonly vmc = toggle("Send VMC", false, (on) => this.change(() => (this.sending = on)));
  private readonly address = h("input", {
    type: "text",
    value: this.choices.vmc,
    spellcheck: "false",
    "aria-label": "VMC receiver",
  });
  private readonly views = new Views(this.app.viewport);
  private character = "";
  private known = new Set<string>();
  private sending = false;
  private poses = 0;

  constructor(app: App) {
    super(app, {
      route: "capture",
      caption: "Performer",
      invitation: "Stand back until it sees you from head to foot, or track a video.",
      absence: "Nobody is in view. Step back, or add light.",
      stem: "take",
      review: "repair",
      aside: legend(),
    });
    this.stage = h("div", "views four", this.monitor.element, ...this.views.elements);
    this.sidebar = this.controls();
    this.feed.changed.listen(() => {
      if (!this.feed.started) this.views.clear();
    });
    this.queue.changed.listen(() => {
      this.change(() => !this.queue.busy && this.feed.stop());
      if (!this.queue.busy) offerToMerge(app.studio, this.queue.made);
    });
    app.studio.changed.listen(() => this.listCharacters());
    this.listCharacters();
    this.change();
  }

  /** The camera stays on only for a VMC receiver. Videos go on being tracked. */
  leave(): void {
    this.entered = false;
    if (!this.sending && this.feed.started) this.feed.stop();
  }

  start(): void {
    this.feed.start();
  }

  onCharacter(id: string | null): void {
    if (id !== null && !this.known.has(id))
      return void showMessage("Only a humanoid can follow a performer.", "warning");
    this.chooseCharacter(id ?? "");
  }

  onVideos(files: File[]): void {
    if (files.length === 0) return;
    if (!this.queue.busy) this.feed.stop();
    this.queue.add(files);
  }

  protected get longestSide(): number {
    return this.choices.fingers ? LONGEST_SIDE.detailed : LONGEST_SIDE.usual;
  }

  protected get settings(): Settings {
    const { mirror, fingers, vmc } = this.choices;
    return {
      character: this.character || null,
      mirror: mirror && !this.queue.busy,
      fingers,
      vmc: this.sending ? vmc : null,
    };
  }

  protected videoButton(): HTMLElement {
    return button("Track a video", () => this.chooseVideos());
  }

  private async chooseVideos(): Promise<void> {
    this.onVideos(await chooseFiles(ANY_VIDEO));
  }

  private chooseCharacter(id: string): void {
    this.avatar.set(id);
    this.change(() => (this.character = id));
  }

  private controls(): HTMLElement {
    const switched = (label: string, key: "mirror" | "fingers" | "accurate") =>
      toggle(label, this.choices[key], (on) => this.change(() => (this.choices[key] = on)));
    const switches = [
      switched("Mirror", "mirror"),
      switched("Fingers and face", "fingers"),
      switched("Larger model", "accurate"),
    ];
    const lock = () =>
      switches.forEach((control) => control.disable(this.recorder.state !== "idle" || this.queue.busy));
    for (const { changed } of [this.recorder, this.queue]) changed.listen(lock);
    const { address } = this;
    address.onchange = () => this.change(() => (this.choices.vmc = address.value));
    const again = corner("Recalibrate", () => this.link.restart(), { icon: RotateCcw });
    again.title = "Measure the performer and the floor again";
    return h(
      "div",
      "live-settings",
      section("Tracking", again, this.feed.element, ...switches.map(({ element }) => element)),
      section("Avatar", this.avatar.element, this.vmc.element, field("Receiver", address)),
      this.recorder.settings,
      section(
        "Videos",
        corner("Add videos", () => this.chooseVideos(), { icon: Film }),
        this.queue.element,
        hint("Drop videos here. Every frame is tracked, and each becomes a take."),
      ),
    );
  }

  /** A character that has just been dropped on the page is put on. */
  private listCharacters(): void {
    const characters = this.app.studio.session?.characters.filter(({ humanoid }) => humanoid) ?? [];
    const fresh = characters.findLast(({ id }) => !this.known.has(id));
    this.known = new Set(characters.map(({ id }) => id));
    const wanted = fresh?.id ?? (this.known.has(this.character) ? this.character : "");
    this.avatar.offer([["", "Mannequin"], ...characters.map(({ id, name }) => [id, name] as const)]);
    if (wanted !== this.character) this.chooseCharacter(wanted);
  }

  protected loadScene(scene: CaptureScene): Promise<void> {
    this.address.ariaInvalid = String(this.sending && !scene.sending);
    return this.views.loadScene(scene);
  }

  protected show(pose: CapturePose): void {
    const isSparing = drawsInSoftware() && (this.queue.busy || this.recorder.state === "recording");
    if (this.poses++ % SOFTWARE_STRIDE === 0 || !isSparing) this.views.show(pose);
  }

  protected follow(image: TimedImage): Promise<void> {
    const { fingers: hands, accurate } = this.choices;
    return this.sendLandmarks(image, { body: true, hands, accurate }, () => this.feed.started);
  }

  protected async trackVideo(job: Job): Promise<DocumentInfo> {
    await this.recorder.settled();
    this.monitor.explain(waiting("Tracking the video", job.file.name));
    const choices = { model: this.choices.accurate ? null : "lite", character: this.settings.character } as const;
    const document = await trackWhole(job, choices);
    await this.recorder.keep(document, this.entered);
    if (this.entered && this.queue.isLast) this.app.showTab("repair");
    return document;
  }
}
