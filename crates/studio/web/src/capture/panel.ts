import "./live.css";
import { Film, RotateCcw } from "lucide";
import type { DocumentInfo } from "../api";
import type { App, Panel } from "../panel";
import { offerToMerge } from "../repair/views";
import { ANY_VIDEO } from "../shell/files";
import { button, field, hint, legend, section, select, toggle } from "../ui/controls";
import { chooseFiles, h } from "../ui/dom";
import { showError, showMessage } from "../ui/messages";
import type { Shot } from "./camera";
import { Deck } from "./deck";
import { Feed, waiting } from "./feed";
import { graphics } from "./graphics";
import { Link } from "./link";
import { Monitor } from "./monitor";
import { remembered } from "./preferences";
import { type Job, Queue } from "./queue";
import { forget, LONGEST_SIDE, track, type Wanted } from "./tracker";
import { trackWhole } from "./video";
import { type CapturePose, type CaptureScene, Views } from "./views";
import { landmarkFrame } from "./wire";

interface Settings {
  character: string | null;
  mirror: boolean;
  fingers: boolean;
  vmc: string | null;
}

/** Seconds without a body before the page says so. */
const PATIENCE = 1;
/** Without a GPU, drawing costs as much as tracking, so while a take is made only one pose in this many is drawn. */
const SOFTWARE_STRIDE = 4;

class Capture implements Panel {
  readonly stage: HTMLElement;
  readonly sidebar: HTMLElement;
  readonly footer: HTMLElement;
  readonly shortcuts: [string, string][] = [
    ["Space", "Record or stop"],
    ["Esc", "Discard the recording"],
  ];
  private readonly choices = remembered("capture", {
    mirror: true,
    fingers: true,
    accurate: true,
    vmc: "127.0.0.1:39539",
  });
  private readonly monitor = new Monitor("Performer");
  private readonly queue = new Queue((job) => this.trackVideo(job));
  private readonly avatar = select("Character", [], (id) => this.change(() => (this.character = id)));
  private readonly vmc = toggle("Send VMC", false, (on) => this.change(() => (this.sending = on)));
  private readonly address = h("input", {
    type: "text",
    value: this.choices.vmc,
    spellcheck: "false",
    "aria-label": "VMC receiver",
  });
  private readonly views: Views;
  private readonly link: Link<Settings, CaptureScene, CapturePose>;
  private readonly feed: Feed;
  private readonly deck: Deck;
  private character = "";
  private known = new Set<string>();
  private sending = false;
  private entered = false;
  private seenAt = 0;
  private poses = 0;

  constructor(private readonly app: App) {
    this.views = new Views(app.viewport);
    this.link = new Link("capture", this.settings, {
      scene: (scene) => {
        void this.views.dress(scene);
        this.address.ariaInvalid = String(this.sending && !scene.sending);
      },
      pose: (pose) => this.show(pose),
      problem: showError,
      connected: (connected) => (this.deck.connected = connected),
      interrupted: (outcome) => void this.deck.receive(outcome),
    });
    const addVideos = async () => this.onVideos(await chooseFiles(ANY_VIDEO));
    this.feed = new Feed(this.monitor, {
      invitation: "Stand back until it sees you from head to foot, or track a video.",
      alternative: () => button("Track a video", addVideos),
      longest: () => (this.choices.fingers ? LONGEST_SIDE.detailed : LONGEST_SIDE.usual),
      prepare: () => this.prepare(),
      take: (shot) => this.follow(shot, this.wanted, () => this.feed.started),
    });
    this.deck = new Deck(app, this.link, this.feed, this.monitor, { stem: "take", review: "repair", aside: legend() });
    this.stage = h("div", "views four", this.monitor.element, ...this.views.elements);
    this.footer = this.deck.bar;
    this.sidebar = this.controls(button("Add videos", addVideos, { icon: Film, kind: "quiet" }));
    this.monitor.mirrored = this.choices.mirror;
    this.feed.changed.listen(() => {
      if (!this.feed.started) this.views.clear();
    });
    this.queue.changed.listen(() => {
      this.change(() => !this.queue.busy && this.feed.stop());
      if (!this.queue.busy)
        offerToMerge(
          app.studio,
          this.queue.made.filter(({ video }) => video),
        );
    });
    app.studio.changed.listen(() => this.listCharacters());
    this.listCharacters();
  }

  enter(): void {
    this.entered = true;
  }

  /** The camera stays on only for a VMC receiver. Videos go on being tracked. */
  leave(): void {
    this.entered = false;
    if (!this.sending && this.feed.started) this.feed.stop();
  }

  onKey(event: KeyboardEvent): boolean {
    return this.deck.onKey(event);
  }

  start(): void {
    this.feed.start();
  }

  onCharacter(id: string | null): void {
    if (id !== null && !this.known.has(id))
      return void showMessage("Only a humanoid can follow a performer.", "warning");
    this.avatar.set(id ?? "");
    this.change(() => (this.character = id ?? ""));
  }

  onVideos(files: File[]): void {
    if (files.length === 0) return;
    if (!this.queue.busy) this.feed.stop();
    this.queue.add(files);
  }

  private get wanted(): Wanted {
    return { body: true, hands: this.choices.fingers, accurate: this.choices.accurate };
  }

  private get settings(): Settings {
    const { mirror, fingers, vmc } = this.choices;
    return {
      character: this.character || null,
      mirror: mirror && !this.queue.busy,
      fingers,
      vmc: this.sending ? vmc : null,
    };
  }

  private change(work: () => unknown): void {
    work();
    this.monitor.mirrored = this.settings.mirror;
    this.link.configure(this.settings);
  }

  private controls(add: HTMLElement): HTMLElement {
    const switched = (label: string, key: "mirror" | "fingers" | "accurate") =>
      toggle(label, this.choices[key], (on) => this.change(() => (this.choices[key] = on)));
    const switches = [
      switched("Mirror", "mirror"),
      switched("Fingers and face", "fingers"),
      switched("Larger model", "accurate"),
    ];
    const lock = () => switches.forEach((control) => control.disable(this.deck.state !== "idle" || this.queue.busy));
    for (const { changed } of [this.deck, this.queue]) changed.listen(lock);
    const { address } = this;
    address.onchange = () => this.change(() => (this.choices.vmc = address.value));
    const again = button("Recalibrate", () => this.link.restart(), { icon: RotateCcw, kind: "quiet" });
    again.title = "Measure the performer and the floor again";
    for (const corner of [add, again]) corner.classList.add("corner");
    return h(
      "div",
      "live-settings",
      section("Tracking", again, this.feed.element, ...switches.map(({ element }) => element)),
      section("Avatar", this.avatar.element, this.vmc.element, field("Receiver", address)),
      this.deck.settings,
      section(
        "Videos",
        add,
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
    if (wanted === this.character) return;
    this.avatar.set(wanted);
    this.change(() => (this.character = wanted));
  }

  private show(pose: CapturePose): void {
    const isSparing = graphics() === "software" && (this.queue.busy || this.deck.state === "recording");
    if (this.poses++ % SOFTWARE_STRIDE === 0 || !isSparing) this.views.show(pose);
  }

  private prepare(): void {
    forget();
    this.link.restart();
    this.seenAt = 0;
  }

  private async follow({ picture, time }: Shot, wanted: Wanted, stillWanted: () => boolean): Promise<void> {
    const sighting = await track({ picture, time }, wanted);
    if (!stillWanted()) return;
    this.link.send(landmarkFrame(time, picture, sighting));
    this.monitor.show(picture);
    this.monitor.outline(sighting);
    if (sighting.body) this.seenAt = time;
    this.monitor.say(time - this.seenAt > PATIENCE ? "Nobody is in view. Step back, or add light." : "");
    await this.link.ready();
  }

  private async trackVideo(job: Job): Promise<DocumentInfo> {
    await this.deck.settled();
    this.monitor.explain(waiting("Tracking the video", job.file.name));
    const choices = { model: this.choices.accurate ? null : "lite", character: this.settings.character } as const;
    const document = await trackWhole(job, choices);
    await this.deck.keep(document, this.entered);
    if (this.entered && this.queue.isLast) this.app.showTab("repair");
    return document;
  }
}

export function capturePanel(app: App): Panel {
  return new Capture(app);
}
