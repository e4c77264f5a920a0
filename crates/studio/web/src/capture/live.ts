import "./live.css";
import type { DocumentInfo } from "../api";
import type { App, Panel } from "../panel";
import { showError } from "../ui/messages";
import type { TimedImage } from "./camera";
import { Feed } from "./feed";
import { Link } from "./link";
import { Monitor } from "./monitor";
import { type Job, Queue } from "./queue";
import { Recorder, type RecorderOptions } from "./recorder";
import { forget, track, type Wanted } from "./tracker";
import { landmarkFrame } from "./wire";

/** Seconds without a body or a hand before the page says so. */
const ABSENT_SECONDS = 1;

interface LiveOptions extends RecorderOptions {
  /** The live socket's. */
  route: string;
  /** Of the camera's picture. */
  caption: string;
  /** What to tell someone whose camera is off, and someone who is out of view. */
  invitation: string;
  absence: string;
}

/** A tab that sends the server what a camera sees, shows the poses that come back, and records them. */
export abstract class LivePanel<Settings extends { mirror: boolean }, Scene, Pose> implements Panel {
  abstract readonly stage: HTMLElement;
  abstract readonly sidebar: HTMLElement;
  readonly footer: HTMLElement;
  readonly shortcuts: [string, string][] = [
    ["Space", "Record or stop"],
    ["Esc", "Discard the recording"],
  ];

  protected readonly queue = new Queue((job) => this.trackVideo(job));
  protected readonly monitor: Monitor;
  protected readonly link: Link<Settings, Scene, Pose>;
  protected readonly feed: Feed;
  protected readonly recorder: Recorder;
  protected entered = false;
  private seenAt = 0;

  /** A subclass must call `change` before its constructor ends, which gives the link its settings. */
  constructor(
    protected readonly app: App,
    private readonly options: LiveOptions,
  ) {
    this.monitor = new Monitor(options.caption);
    this.link = new Link(options.route, {
      scene: (scene) => void this.loadScene(scene).catch(showError),
      pose: (pose) => this.show(pose),
      problem: showError,
      connected: (connected) => (this.recorder.connected = connected),
      interrupted: (outcome) => void this.recorder.receive(outcome),
    });
    this.feed = new Feed(this.monitor, {
      invitation: options.invitation,
      alternative: () => this.videoButton(),
      longest: () => this.longestSide,
      prepare: () => this.prepare(),
      take: (image) => this.follow(image),
    });
    this.recorder = new Recorder(app, this.link, this.feed, this.monitor, options);
    this.footer = this.recorder.bar;
  }

  protected abstract get settings(): Settings;
  /** Of the camera's pictures, in pixels. */
  protected abstract readonly longestSide: number;
  /** What is offered beside the camera. */
  protected abstract videoButton(): HTMLElement;
  protected abstract follow(image: TimedImage): Promise<void>;
  protected abstract trackVideo(job: Job): Promise<DocumentInfo>;
  protected abstract loadScene(scene: Scene): Promise<void>;
  protected abstract show(pose: Pose): void;

  enter(): void {
    this.entered = true;
  }

  onKey(event: KeyboardEvent): boolean {
    return this.recorder.onKey(event);
  }

  /** Does any `work`, and puts the settings that result into effect. */
  protected change(work?: () => unknown): void {
    work?.();
    this.monitor.mirrored = this.settings.mirror;
    this.link.configure(this.settings);
  }

  /** Comes before the first picture. */
  protected prepare(): void {
    forget();
    this.link.restart();
    this.seenAt = 0;
  }

  /** Tracks a picture and sends on its landmarks, if they are still wanted by then. */
  protected async sendLandmarks(
    { picture, time }: TimedImage,
    wanted: Wanted,
    stillWanted: () => boolean,
  ): Promise<void> {
    const landmarks = await track({ picture, time }, wanted);
    if (!stillWanted()) return;
    this.link.send(landmarkFrame(time, picture, landmarks));
    this.monitor.show(picture);
    this.monitor.outline(landmarks);
    if (wanted.body ? landmarks.body : landmarks.hands.length > 0) this.seenAt = time;
    this.monitor.say(time - this.seenAt > ABSENT_SECONDS ? this.options.absence : "");
    await this.link.ready();
  }
}
