/**
 * A live socket that survives being dropped.
 *
 * A recording's frames are numbered, held until the server acknowledges them, and sent again on each new connection.
 * Other frames are only for show, and are dropped when the server is away.
 */

import { API, type DocumentInfo } from "../api";
import { forget, holding, spill, stash, stashed, type Unfinished, unstash } from "./stash";
import { type Frame, numberOf, setNumber } from "./wire";

/** Frames that may await an answer before `ready` makes the sender wait. */
const WINDOW = 2;
const STALL_MILLISECONDS = 200;
const RETRY_MILLISECONDS = { first: 200, longest: 3000 };
/** Hours of landmarks, or a quarter of a minute of pictures. A recording ends there, as it would have a gap. */
const MOST_HELD_BYTES = 512 << 20;

type Reply<Scene, Pose> =
  | { type: "scene"; scene: Scene }
  | { type: "pose"; take: string | null; kept: number | null; pose: Pose | null }
  | { type: "recorded"; take: string; document: DocumentInfo }
  | { type: "lost"; take: string; text: string }
  | { type: "problem"; text: string };

export interface Listener<Scene, Pose> {
  /** What the settings came to. */
  scene?: (scene: Scene) => void;
  pose?: (pose: Pose) => void;
  problem?: (text: string) => void;
  connected?: (connected: boolean) => void;
  /** The server has ended the recording by itself: the disk is full, say. */
  interrupted?: (outcome: Promise<DocumentInfo>) => void;
}

interface Take extends Unfinished {
  ended: boolean;
  heldBytes: number;
  /** The frames that are in the browser's database too. */
  spilled: WeakSet<Frame>;
  outcome: Promise<DocumentInfo>;
  resolve: (document: DocumentInfo) => void;
  reject: (error: Error) => void;
}

export function socketUrl(route: string): string {
  return `${location.origin.replace(/^http/, "ws")}${API}/live/${route}`;
}

export class Link<Settings, Scene, Pose> {
  private socket: WebSocket | null = null;
  /** `configure` must set these before the socket opens. */
  private settings: unknown = null;
  private take: Take | null = null;
  private unanswered = 0;
  private heardAt = 0;
  private waiting: (() => void)[] = [];
  private retry = RETRY_MILLISECONDS.first;
  private readonly closing = new AbortController();

  constructor(
    private readonly route: string,
    private readonly listener: Listener<Scene, Pose>,
    private readonly session: string = crypto.randomUUID(),
  ) {
    const { signal } = this.closing;
    addEventListener("pagehide", () => this.take && stash(this.stored(this.take)), { signal });
    const askIfUnsafe = (event: Event) => {
      if (this.take && !this.connected && !stash(this.stored(this.take))) event.preventDefault();
    };
    addEventListener("beforeunload", askIfUnsafe, { signal });
    this.connect();
  }

  get connected(): boolean {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  /** What is given `once` is not sent again on a new connection. */
  configure(settings: Settings, once: Partial<Settings> = {}): void {
    this.settings = settings;
    this.say({ type: "settings", settings: { ...settings, ...once } });
  }

  /** Forgets the performer's size, the floor and the calibration. */
  restart(): void {
    this.say({ type: "restart" });
  }

  /** Resolves when the server has caught up, or is away. A recording does not wait for one that has stalled. */
  async ready(): Promise<void> {
    const isStalled = () => this.take !== null && performance.now() - this.heardAt > STALL_MILLISECONDS;
    while (this.connected && this.unanswered >= WINDOW && !isStalled()) {
      await new Promise<void>((wake) => {
        this.waiting.push(wake);
        setTimeout(wake, STALL_MILLISECONDS / 4);
      });
    }
  }

  send(frame: Frame): void {
    const take = this.take;
    if (take && !take.ended) {
      setNumber(frame, take.first + take.frames.length);
      take.frames.push(frame);
      take.heldBytes += frame.length;
      if (!this.connected) this.spill(take, [frame]);
    }
    this.transmit(frame);
    if (!take || take.ended || take.heldBytes < MOST_HELD_BYTES) return;
    this.listener.problem?.(
      "The recording has stopped, as the page can hold no more. It is saved when the studio is back.",
    );
    this.listener.interrupted?.(this.finish());
  }

  /** Every frame from now on is recorded. The last recording must have been answered. */
  begin(name: string): void {
    const { route, session, settings } = this;
    const take = this.adopt({ route, session, settings, id: crypto.randomUUID(), name, cut: 0, first: 0, frames: [] });
    void holding(take.id, () => take.outcome.catch(() => null));
    stash(this.stored(take));
    this.announce(take);
  }

  /** Gives the document once the server has every frame, however long it is away. `cut` is trimmed off, in seconds. */
  finish(cut = 0): Promise<DocumentInfo> {
    const take = this.take;
    if (!take) return Promise.reject(new Error("Nothing is being recorded."));
    Object.assign(take, { ended: true, cut });
    this.conclude(take);
    return take.outcome;
  }

  /** Ends the recording and deletes it. */
  discard(): void {
    const take = this.release();
    if (take) this.say({ type: "discard", take: take.id });
    take?.reject(new Error("The recording was discarded."));
  }

  /** A recording that is still open is finished first. */
  close(): void {
    const end = () => {
      this.closing.abort();
      this.socket?.close();
    };
    if (this.take) this.finish(this.take.cut).then(end, end);
    else end();
  }

  /** Finishes each recording that a page left open. Those of a tab that is still alive wait for it. */
  static recover(found: (outcome: Promise<DocumentInfo>) => void): void {
    for (const id of stashed()) {
      void holding(id, async () => {
        const left = await unstash(id);
        if (!left) return;
        const link = new Link(left.route, {}, left.session);
        link.configure(left.settings);
        const { outcome } = link.adopt(left);
        link.close();
        found(outcome);
        await outcome.catch(() => null);
      });
    }
  }

  private adopt(unfinished: Unfinished): Take {
    const heldBytes = unfinished.frames.reduce((sum, frame) => sum + frame.length, 0);
    let settle!: Pick<Take, "resolve" | "reject">;
    const outcome = new Promise<DocumentInfo>((resolve, reject) => (settle = { resolve, reject }));
    this.take = { ...unfinished, ended: false, heldBytes, spilled: new WeakSet(), outcome, ...settle };
    return this.take;
  }

  private stored({ route, session, id, name, cut, first, frames, spilled }: Take): Unfinished {
    const rest = frames.filter((frame) => !spilled.has(frame));
    return { route, session, settings: this.settings, id, name, cut, first, frames: rest };
  }

  private spill({ id, spilled }: Take, frames: Frame[]): void {
    for (const frame of frames.filter((each) => !spilled.has(each))) {
      void spill(id, frame).then((isKept) => isKept && spilled.add(frame));
    }
  }

  private release(): Take | null {
    const take = this.take;
    if (take) forget(take.id);
    this.take = null;
    return take;
  }

  private connect(): void {
    if (this.closing.signal.aborted) return;
    const socket = new WebSocket(socketUrl(`${this.route}?session=${this.session}`));
    this.socket = socket;
    socket.onopen = () => {
      this.unanswered = 0;
      this.retry = RETRY_MILLISECONDS.first;
      this.say({ type: "settings", settings: this.settings });
      if (this.take) this.announce(this.take);
      this.listener.connected?.(true);
    };
    socket.onmessage = ({ data }: MessageEvent<string>) => this.hear(JSON.parse(data) as Reply<Scene, Pose>);
    socket.onclose = () => {
      this.wake();
      if (this.closing.signal.aborted) return;
      if (this.take) this.spill(this.take, this.take.frames);
      this.listener.connected?.(false);
      setTimeout(this.connect.bind(this), this.retry);
      this.retry = Math.min(2 * this.retry, RETRY_MILLISECONDS.longest);
    };
  }

  private announce(take: Take): void {
    this.say({ type: "begin", take: take.id, name: take.name, first: take.first });
    for (const frame of take.frames) this.transmit(frame);
    if (take.ended) this.conclude(take);
  }

  private conclude({ id, cut }: Take): void {
    this.say({ type: "finish", take: id, cut });
  }

  private say(message: object): void {
    if (this.connected) this.socket?.send(JSON.stringify(message));
  }

  private transmit(frame: Frame): void {
    if (!this.connected) return;
    this.unanswered += 1;
    this.socket?.send(frame);
  }

  private wake(): void {
    for (const wake of this.waiting.splice(0)) wake();
  }

  private hear(reply: Reply<Scene, Pose>): void {
    if (reply.type === "scene") this.listener.scene?.(reply.scene);
    else if (reply.type === "problem") this.listener.problem?.(reply.text);
    else if (reply.type === "pose") {
      this.unanswered -= 1;
      this.heardAt = performance.now();
      if (reply.take === this.take?.id) this.acknowledge(reply.kept ?? 0);
      this.wake();
      if (reply.pose) this.listener.pose?.(reply.pose);
    } else if (reply.take === this.take?.id) {
      const take = this.take;
      this.release();
      if (reply.type === "recorded") take.resolve(reply.document);
      else take.reject(new Error(reply.text));
      if (!take.ended) this.listener.interrupted?.(take.outcome);
    }
  }

  private acknowledge(kept: number): void {
    const take = this.take;
    if (!take) return;
    const awaited = take.frames.findIndex((frame) => numberOf(frame) >= kept);
    for (const frame of take.frames.splice(0, awaited < 0 ? Infinity : awaited)) {
      take.heldBytes -= frame.length;
      take.first = numberOf(frame) + 1;
    }
  }
}
