import "./puppet.css";
import { FileCode, RotateCcw } from "lucide";
import type { DocumentInfo, Figure, Note } from "../api";
import { paint, pixelsOf, within, type TimedImage } from "../capture/camera";
import { LivePanel } from "../capture/live";
import { remembered } from "../capture/preferences";
import { type Job } from "../capture/queue";
import { videoImages } from "../capture/video";
import { pictureFrame } from "../capture/wire";
import type { App } from "../panel";
import { ANY_VIDEO } from "../shell/files";
import { button, corner, hint, section, segmented, select, slider, toggle } from "../ui/controls";
import { h } from "../ui/dom";
import { showError, showMessage } from "../ui/messages";
import { Avatar } from "../view/avatar";
import { Markers, type Marks } from "./markers";
import { type MeterInfo, Meters } from "./meters";
import { RigEditor } from "./rig";

interface Settings {
  puppet: string;
  /** For the project to keep. Empty text brings back the puppet's first rig. */
  rig?: string;
  markers: boolean;
  colours: number[][];
  lines: boolean;
  thumbOnLeft: boolean;
  mirror: boolean;
  smoothing: number;
}

interface Scene {
  figure: Figure;
  morphs: string[];
  meters: MeterInfo[];
  rig: string;
  /** Why the rig that was given is not the one in use. */
  refusal: Note | null;
}

interface Pose {
  seen: boolean;
  features: (number | null)[];
  markers: Marks | null;
  nodes: number[];
  scales: number[];
  morphs: number[];
}

const BUILT_IN = [
  ["robot", "Robot"],
  ["squid", "Squid"],
] as const;
const SOURCES = [
  ["bare", "Bare hand"],
  ["markers", "Markers"],
] as const;
const CALIBRATIONS = [
  ["right", "Lines, right hand"],
  ["left", "Lines, left hand"],
  ["guess", "Where it appears"],
] as const;
const WANTED = { body: false, hands: true, accurate: false };
/** A puppet is framed as if this much larger, since the hand slides and lifts it. */
const FRAMING_MARGIN = 1.2;

export class PuppetPanel extends LivePanel<Settings, Scene, Pose> {
  readonly stage: HTMLElement;
  readonly sidebar: HTMLElement;

  protected readonly longestSide = 640;
  private readonly choices = remembered("puppet", { markers: false, calibration: "right", mirror: true, smoothing: 1 });
  private readonly markers = new Markers(this.monitor, () => this.change());
  private readonly meters = new Meters();
  private readonly avatar = new Avatar();
  private readonly puppetChoice = select("Character", BUILT_IN, (id) => this.choosePuppet(id));
  private readonly editor = new RigEditor((rig) => this.link.configure(this.settings, { rig }));
  private readonly small = h("canvas");
  private readonly view = this.app.viewport.view("Puppet");
  private puppet = "robot";
  private names = new Map<string, string>(BUILT_IN);
  /** The scene whose skin is on. */
  private scene: Scene | null = null;

  constructor(app: App) {
    super(app, {
      route: "puppet",
      caption: "Hand",
      invitation: "Your hand moves the puppet: bare, or with coloured tape on three fingertips.",
      absence: "No hand is in view. Hold one up, open, in good light.",
      stem: "puppet",
      review: "export",
    });
    this.shortcuts.push(["C", "Calibrate the hand again"]);
    this.view.scene.add(this.avatar);
    this.stage = h("div", "views", h("div", "hand", this.monitor.element, this.meters.element), this.view.element);
    this.sidebar = this.controls();
    this.queue.changed.listen(() => this.change());
    app.studio.changed.listen(() => this.listCharacters());
    this.listCharacters();
    this.change();
  }

  leave(): void {
    this.entered = false;
    this.feed.stop();
  }

  onKey(event: KeyboardEvent): boolean {
    if (event.key.toLowerCase() !== "c") return super.onKey(event);
    this.link.restart();
    return true;
  }

  onCharacter(id: string | null): void {
    if (this.recorder.state === "idle") this.choosePuppet(id ?? "robot");
  }

  onVideos(files: File[]): void {
    this.feed.stop();
    this.queue.add(files);
  }

  /** A hand in a video drives the puppet as one before the camera does, and the whole is recorded. */
  protected async trackVideo({ file, signal, progress }: Job): Promise<DocumentInfo> {
    await this.recorder.settled();
    this.prepare();
    let frames = 0;
    try {
      for await (const { picture, time, done } of videoImages(file, (text) =>
        showMessage(`${file.name}: ${text}`, "warning"),
      )) {
        if (frames === 0) this.link.begin(file.name.replace(/\.[^.]*$/, ""));
        paint(this.small, picture, within(picture, this.longestSide));
        await this.follow({ picture: this.small, time });
        signal.throwIfAborted();
        progress(++frames, done);
      }
    } catch (error) {
      this.link.discard();
      throw error;
    } finally {
      this.feed.stop();
    }
    const document = await this.link.finish();
    await this.recorder.keep(document, this.entered);
    return document;
  }

  protected videoButton(): HTMLElement {
    return button("Use a video", () => this.app.files.choose(ANY_VIDEO));
  }

  protected get settings(): Settings {
    const { markers, calibration, mirror, smoothing } = this.choices;
    // A camera that faces a right palm sees its thumb on the picture's right.
    const thumbOnLeft = calibration === "left";
    // A video was not filmed to fit the lines.
    const lines = calibration !== "guess" && !this.queue.busy;
    return { puppet: this.puppet, markers, colours: this.markers.colours, lines, thumbOnLeft, mirror, smoothing };
  }

  private choosePuppet(id: string): void {
    this.puppetChoice.set(id);
    this.change(() => (this.puppet = id));
  }

  private controls(): HTMLElement {
    const { choices } = this;
    const source = segmented("What is followed", SOURCES, (value) => {
      this.change(() => (choices.markers = value === "markers"));
      showSource();
    });
    const calibration = select("Calibration", CALIBRATIONS, (value) =>
      this.change(() => (choices.calibration = value)),
    );
    const mirror = toggle("Mirror", choices.mirror, (on) => this.change(() => (choices.mirror = on)));
    const range = { min: 0, max: 4, step: 0.25, value: 1, format: (value: number) => (value ? `${value}×` : "None") };
    const smoothing = slider("Smoothing", range, (value) => this.change(() => (choices.smoothing = value)));
    const bareHint = hint("Hold up one hand, or two, open and facing the camera.");
    const markerSettings = h("div", "group", this.markers.element, calibration.element);
    const showSource = () => {
      markerSettings.hidden = !choices.markers;
      bareHint.hidden = choices.markers;
    };
    showSource();
    source.set(choices.markers ? "markers" : "bare");
    calibration.set(choices.calibration);
    smoothing.set(choices.smoothing);
    const rig = corner("Edit the rig", () => this.editor.open(this.names.get(this.puppet) ?? ""), { icon: FileCode });
    const again = corner("Recalibrate", () => this.link.restart(), { icon: RotateCcw, shortcut: "C" });
    this.recorder.changed.listen(() => {
      rig.disabled = this.recorder.state !== "idle";
      for (const control of [source, calibration, mirror, smoothing, this.puppetChoice, this.markers])
        control.disable(rig.disabled);
    });
    return h(
      "div",
      "live-settings",
      section("Puppet", rig, this.puppetChoice.element, hint("Drop any rigged glTF, VRM or FBX here.")),
      section(
        "Hand",
        again,
        source.element,
        bareHint,
        markerSettings,
        this.feed.element,
        mirror.element,
        smoothing.element,
        this.queue.element,
      ),
      this.recorder.settings,
    );
  }

  /** A model that is dropped on this tab takes the stage. */
  private listCharacters(): void {
    const characters = this.app.studio.session?.characters.map(({ id, name }) => [id, name] as const) ?? [];
    const isFree = this.entered && this.recorder.state === "idle";
    const [fresh] = characters.findLast(([id]) => isFree && !this.names.has(id)) ?? [];
    this.names = new Map([...BUILT_IN, ...characters]);
    this.puppetChoice.offer([...this.names]);
    const wanted = fresh ?? (this.names.has(this.puppet) ? this.puppet : "robot");
    if (wanted !== this.puppet) this.choosePuppet(wanted);
  }

  protected async loadScene(scene: Scene): Promise<void> {
    const isExplained = this.editor.answer(scene.rig, scene.refusal);
    if (scene.refusal && !isExplained) showError(scene.refusal.text);
    this.meters.list(scene.meters);
    const isNew = scene.figure.skin !== this.avatar.figure?.skin;
    if (isNew) this.scene = null;
    if (!(await this.avatar.setFigure(scene.figure))) return;
    this.scene = scene;
    this.view.caption.textContent = this.names.get(this.puppet) ?? "Puppet";
    this.avatar.updateMatrixWorld(true);
    if (isNew) this.view.orbit.frame(FRAMING_MARGIN * this.avatar.height, this.avatar.place);
  }

  protected async follow(image: TimedImage): Promise<void> {
    const pixels = this.choices.markers && pixelsOf(image.picture, image.picture);
    if (!pixels) return this.sendLandmarks(image, WANTED, () => this.feed.started || this.queue.busy);
    this.link.send(pictureFrame(image.time, pixels));
    this.monitor.show(image.picture);
    await this.link.ready();
  }

  protected show({ features, markers, nodes, scales, morphs }: Pose): void {
    this.meters.show(features);
    if (markers && this.feed.started) {
      this.markers.draw(markers);
      this.monitor.say(this.markers.request ?? this.markers.advice(markers));
    }
    if (!this.scene) return;
    this.avatar.scaleJoints(scales);
    this.scene.morphs.forEach((name, morph) => this.avatar.morph(name, morphs[morph] ?? 0));
    this.avatar.pose(nodes);
    this.avatar.settleLive();
    this.view.invalidate();
  }
}
