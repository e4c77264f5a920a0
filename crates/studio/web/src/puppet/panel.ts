import "../capture/live.css";
import "./puppet.css";
import { FileCode, RotateCcw } from "lucide";
import type { DocumentInfo, Figure, Note } from "../api";
import { paint, within, type Shot } from "../capture/camera";
import { Deck } from "../capture/deck";
import { Feed } from "../capture/feed";
import { Link } from "../capture/link";
import { Monitor } from "../capture/monitor";
import { remembered } from "../capture/preferences";
import { Queue, type Job } from "../capture/queue";
import { forget, track } from "../capture/tracker";
import { videoShots } from "../capture/video";
import { landmarkFrame, pictureFrame } from "../capture/wire";
import type { App, Panel } from "../panel";
import { ANY_VIDEO } from "../shell/files";
import { button, hint, section, segmented, select, slider, toggle } from "../ui/controls";
import { h } from "../ui/dom";
import { showError, showMessage } from "../ui/messages";
import { Avatar } from "../view/avatar";
import type { View } from "../view/view";
import { Markers, type Marks, type Rgb } from "./markers";
import { type MeterInfo, Meters } from "./meters";
import { RigEditor } from "./rig";

interface Settings {
  puppet: string;
  /** For the project to keep. Empty text brings back the puppet's first rig. */
  rig?: string;
  markers: boolean;
  colours: Rgb[];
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
const WANTED = { body: false, hands: true, accurate: false };
/** Pixels on the longest side of a picture. */
const LONGEST = 640;
/** Seconds without a hand before the page says so. */
const PATIENCE = 1;
/** A puppet is framed as if this much larger, since the hand slides and lifts it. */
const ROOM = 1.2;

class Theatre implements Panel {
  readonly stage: HTMLElement;
  readonly sidebar: HTMLElement;
  readonly footer: HTMLElement;
  readonly shortcuts: [string, string][] = [
    ["Space", "Record or stop"],
    ["Esc", "Discard the recording"],
    ["C", "Calibrate the hand again"],
  ];
  private readonly choices = remembered("puppet", { markers: false, calibration: "right", mirror: true, smoothing: 1 });
  private readonly monitor = new Monitor("Hand");
  private readonly markers = new Markers(this.monitor, () => this.change());
  private readonly meters = new Meters();
  private readonly avatar = new Avatar();
  private readonly cast = select("Character", BUILT_IN, (id) => this.change(() => (this.puppet = id)));
  private readonly editor = new RigEditor((rig) => this.link.configure(this.settings, { rig }));
  private readonly markerSettings = h("div", "marker-settings");
  private readonly bareHint = hint("Hold up one hand, or two, open and facing the camera.");
  private readonly pixels = h("canvas").getContext("2d", { willReadFrequently: true });
  private readonly small = h("canvas");
  private readonly queue = new Queue((job) => this.perform(job));
  private readonly view: View;
  private readonly link: Link<Settings, Scene, Pose>;
  private readonly feed: Feed;
  private readonly deck: Deck;
  private puppet = "robot";
  private names = new Map<string, string>(BUILT_IN);
  /** The scene whose skin is on. */
  private scene: Scene | null = null;
  private entered = false;
  private seenAt = 0;
  private posedAt = 0;

  constructor(private readonly app: App) {
    this.view = app.viewport.view("Puppet");
    this.view.scene.add(this.avatar);
    this.link = new Link("puppet", this.settings, {
      scene: (scene) => void this.dress(scene).catch(showError),
      pose: (pose) => this.show(pose),
      problem: showError,
      connected: (connected) => (this.deck.connected = connected),
      interrupted: (outcome) => void this.deck.receive(outcome),
    });
    this.feed = new Feed(this.monitor, {
      invitation: "Your hand moves the puppet: bare, or with coloured tape on three fingertips.",
      longest: () => LONGEST,
      prepare: () => this.prepare(),
      alternative: () => button("Use a video", () => app.files.choose(ANY_VIDEO)),
      take: (shot) => this.follow(shot),
    });
    this.deck = new Deck(app, this.link, this.feed, this.monitor, { stem: "puppet", review: "export" });
    this.stage = h("div", "views", h("div", "hand", this.monitor.element, this.meters.element), this.view.element);
    this.footer = this.deck.bar;
    this.sidebar = this.controls();
    this.queue.changed.listen(() => this.change());
    app.studio.changed.listen(() => this.listCharacters());
    this.listCharacters();
    this.change();
  }

  enter(): void {
    this.entered = true;
  }

  leave(): void {
    this.entered = false;
    this.feed.stop();
  }

  onKey(event: KeyboardEvent): boolean {
    if (event.key.toLowerCase() !== "c") return this.deck.onKey(event);
    this.link.restart();
    return true;
  }

  onCharacter(id: string | null): void {
    if (this.deck.state !== "idle") return;
    this.cast.set(id ?? "robot");
    this.change(() => (this.puppet = id ?? "robot"));
  }

  onVideos(files: File[]): void {
    this.feed.stop();
    this.queue.add(files);
  }

  /** A hand in a video drives the puppet as one before the camera does, and the whole is recorded. */
  private async perform({ file, signal, progress }: Job): Promise<DocumentInfo> {
    await this.deck.settled();
    this.prepare();
    let frames = 0;
    try {
      for await (const { picture, time, done } of videoShots(file, (text) =>
        showMessage(`${file.name}: ${text}`, "warning"),
      )) {
        if (frames === 0) this.link.begin(file.name.replace(/\.[^.]*$/, ""));
        paint(this.small, picture, within(picture, LONGEST));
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
    await this.deck.keep(document, this.entered);
    return document;
  }

  private prepare(): void {
    forget();
    this.link.restart();
    this.seenAt = 0;
  }

  private get settings(): Settings {
    const { markers, calibration, mirror, smoothing } = this.choices;
    // A camera that faces a right palm sees its thumb on the picture's right.
    const [lines, thumbOnLeft] = [calibration !== "guess", calibration === "left"];
    // A video was not filmed to fit the lines.
    const { busy } = this.queue;
    return {
      puppet: this.puppet,
      markers,
      colours: this.markers.colours,
      lines: lines && !busy,
      thumbOnLeft,
      mirror,
      smoothing,
    };
  }

  private change(work?: () => unknown): void {
    work?.();
    this.monitor.mirrored = this.choices.mirror;
    this.markerSettings.hidden = !this.choices.markers;
    this.bareHint.hidden = this.choices.markers;
    this.link.configure(this.settings);
  }

  private controls(): HTMLElement {
    const { choices } = this;
    const source = segmented(
      "What is followed",
      [
        ["bare", "Bare hand"],
        ["markers", "Markers"],
      ],
      (value) => this.change(() => (choices.markers = value === "markers")),
    );
    const ways = [
      ["right", "Lines, right hand"],
      ["left", "Lines, left hand"],
      ["guess", "Where it appears"],
    ] as const;
    const calibration = select("Calibration", ways, (value) => this.change(() => (choices.calibration = value)));
    const mirror = toggle("Mirror", choices.mirror, (on) => this.change(() => (choices.mirror = on)));
    const range = { min: 0, max: 4, step: 0.25, value: 1, format: (value: number) => (value ? `${value}×` : "None") };
    const smoothing = slider("Smoothing", range, (value) => this.change(() => (choices.smoothing = value)));
    source.set(choices.markers ? "markers" : "bare");
    calibration.set(choices.calibration);
    smoothing.set(choices.smoothing);
    const rig = button("Edit the rig", () => this.editor.open(this.names.get(this.puppet) ?? ""), {
      icon: FileCode,
      kind: "quiet",
    });
    const again = button("Recalibrate", () => this.link.restart(), { icon: RotateCcw, kind: "quiet", shortcut: "C" });
    for (const corner of [rig, again]) corner.classList.add("corner");
    this.deck.changed.listen(() => {
      rig.disabled = this.deck.state !== "idle";
      for (const control of [source, calibration, mirror, smoothing, this.cast, this.markers])
        control.disable(rig.disabled);
    });
    this.markerSettings.append(this.markers.element, calibration.element);
    return h(
      "div",
      "live-settings",
      section("Puppet", rig, this.cast.element, hint("Drop any rigged glTF, VRM or FBX here.")),
      section(
        "Hand",
        again,
        source.element,
        this.bareHint,
        this.markerSettings,
        this.feed.element,
        mirror.element,
        smoothing.element,
        this.queue.element,
      ),
      this.deck.settings,
    );
  }

  /** A model that is dropped on this tab takes the stage. */
  private listCharacters(): void {
    const characters = this.app.studio.session?.characters.map(({ id, name }) => [id, name] as const) ?? [];
    const isFree = this.entered && this.deck.state === "idle";
    const [fresh] = characters.findLast(([id]) => isFree && !this.names.has(id)) ?? [];
    this.names = new Map([...BUILT_IN, ...characters]);
    this.cast.offer([...this.names]);
    const wanted = fresh ?? (this.names.has(this.puppet) ? this.puppet : "robot");
    if (wanted === this.puppet) return;
    this.cast.set(wanted);
    this.change(() => (this.puppet = wanted));
  }

  private async dress(scene: Scene): Promise<void> {
    const isExplained = this.editor.answer(scene.rig, scene.refusal);
    if (scene.refusal && !isExplained) showError(scene.refusal.text);
    this.meters.list(scene.meters);
    const isNew = scene.figure.skin !== this.avatar.figure?.skin;
    if (isNew) this.scene = null;
    if (!(await this.avatar.wear(scene.figure))) return;
    this.scene = scene;
    this.view.caption.textContent = this.names.get(this.puppet) ?? "Puppet";
    this.avatar.updateMatrixWorld(true);
    if (isNew) this.view.orbit.frame(ROOM * this.avatar.height, this.avatar.place);
  }

  private async follow({ picture, time }: Shot): Promise<void> {
    const { width, height } = picture;
    if (this.choices.markers && this.pixels) {
      Object.assign(this.pixels.canvas, { width, height });
      this.pixels.drawImage(picture, 0, 0);
      this.link.send(pictureFrame(time, this.pixels.getImageData(0, 0, width, height)));
      this.monitor.show(picture);
    } else {
      const sighting = await track({ picture, time }, WANTED);
      if (!this.feed.started && !this.queue.busy) return;
      this.link.send(landmarkFrame(time, picture, sighting));
      this.monitor.show(picture);
      this.monitor.outline(sighting);
      if (sighting.hands.length > 0) this.seenAt = time;
      this.monitor.say(time - this.seenAt > PATIENCE ? "No hand is in view. Hold one up, open, in good light." : "");
    }
    await this.link.ready();
  }

  private show({ features, markers, nodes, scales, morphs }: Pose): void {
    this.meters.show(features);
    if (markers && this.feed.started) {
      this.markers.draw(markers);
      this.monitor.say(this.markers.request ?? this.markers.advice(markers));
    }
    if (!this.scene) return;
    const now = performance.now() / 1000;
    this.avatar.swell(scales);
    this.scene.morphs.forEach((name, morph) => this.avatar.morph(name, morphs[morph] ?? 0));
    this.avatar.pose(Float32Array.from(nodes));
    this.avatar.settle(now - this.posedAt);
    this.posedAt = now;
    this.view.invalidate();
  }
}

export function puppetPanel(app: App): Panel {
  return new Theatre(app);
}
