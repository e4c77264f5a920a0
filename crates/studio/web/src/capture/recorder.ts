import { ArrowRight, Circle, Square, Trash2, X } from "lucide";
import type { DocumentInfo } from "../api";
import type { App, TabName } from "../panel";
import { Signal } from "../state/signal";
import { button, iconButton, relabel, section, select, type Choice } from "../ui/controls";
import { h, type Child } from "../ui/dom";
import { showError, showMessage } from "../ui/messages";
import type { Feed } from "./feed";
import type { Link } from "./link";
import type { Monitor } from "./monitor";
import { remembered } from "./preferences";

type State = "idle" | "counting" | "recording" | "saving";

export interface RecorderOptions {
  /** A recording's name, to which the server adds a number. */
  stem: string;
  /** Where a new take is looked at. */
  review: TabName;
  /** Goes at the bar's right. */
  aside?: Child;
}

function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

function lengths(none: string, seconds: number[]): Choice[] {
  return [
    ["0", none],
    ...seconds.map((length): Choice => [String(length), length < 60 ? `${length} s` : `${length / 60} min`]),
  ];
}

/** Recording from a camera: the countdown, the button, the clock, and the way to the new take. */
export class Recorder {
  readonly changed = new Signal();
  readonly bar: HTMLElement;
  readonly settings: HTMLElement;
  state: State = "idle";
  private readonly choices;
  private readonly record = button("Record", () => this.press(), { kind: "danger" });
  private readonly discard = iconButton(Trash2, "Discard this take", () => this.cancel(), { shortcut: "Esc" });
  private readonly review = button("Review the take", () => this.openLast(), { icon: ArrowRight });
  private readonly time = h("span", { class: "elapsed", role: "timer", "aria-label": "Recorded" }, clock(0));
  private readonly status = h("span", { class: "status", "aria-label": "Status" });
  private timer = 0;
  private last: string | null = null;
  private away = false;
  private shown = "";

  constructor(
    private readonly app: App,
    private readonly link: Pick<Link<unknown, unknown, unknown>, "begin" | "finish" | "discard">,
    private readonly feed: Feed,
    private readonly monitor: Monitor,
    private readonly options: RecorderOptions,
  ) {
    this.choices = remembered(`${options.stem}-timing`, { countdown: 3, limit: 0, cut: 0 });
    const timing = (label: string, key: "countdown" | "limit" | "cut", offered: Choice[]) => {
      const control = select(label, offered, (value) => (this.choices[key] = Number(value)));
      control.set(String(this.choices[key]));
      return control.element;
    };
    this.settings = section(
      "Recording",
      timing("Countdown", "countdown", lengths("None", [3, 5, 10])),
      timing("Stop after", "limit", lengths("When I stop it", [5, 10, 30, 60, 300])),
      timing("Trim the end", "cut", lengths("Keep it all", [1, 2, 3, 5])),
    );
    this.record.classList.add("record");
    this.bar = h("div", "recorder", this.record, this.time, this.discard, this.status, options.aside, this.review);
    feed.changed.listen(() => {
      if (!feed.live) this.halt();
      this.show();
    });
    app.studio.changed.listen(() => this.show());
    this.show();
  }

  /** Whether the socket is up. */
  set connected(connected: boolean) {
    this.away = !connected;
    this.show();
  }

  /** Records, or stops what is under way. */
  press(): void {
    if (this.state === "idle" && this.feed.live) this.count(this.choices.countdown);
    else this.halt(this.choices.cut);
  }

  onKey({ key, repeat }: KeyboardEvent): boolean {
    if (key === "Escape" && this.state !== "idle") this.cancel();
    else if (![" ", "r", "R"].includes(key)) return false;
    else if (!repeat) this.press();
    return true;
  }

  /** Sees a recording that has ended into the studio. */
  async receive(outcome: Promise<DocumentInfo>): Promise<void> {
    this.enter("saving");
    await outcome.then((document) => this.keep(document, true), showError);
    this.enter("idle");
  }

  /** Resolves once no recording is under way or being saved. */
  async settled(): Promise<void> {
    while (this.state !== "idle") {
      await new Promise<void>((wake) => {
        const stop = this.changed.listen(() => {
          stop();
          wake();
        });
      });
    }
  }

  /** Lists a new take, and says so. */
  async keep({ clip, name }: DocumentInfo, open: boolean): Promise<void> {
    this.last = clip;
    showMessage(`Saved ${name}.`);
    await this.app.studio.refresh(open ? clip : undefined).catch(this.app.studio.fail);
  }

  private cancel(): void {
    const long = this.state === "recording" && this.time.textContent !== clock(0);
    if (long && !confirm("Discard this take?")) return;
    if (this.state === "recording") this.link.discard();
    if (this.state !== "saving") this.enter("idle");
  }

  private halt(cut = 0): void {
    if (this.state === "recording") void this.receive(this.link.finish(cut));
    else if (this.state === "counting") this.enter("idle");
  }

  private count(left: number): void {
    if (left > 0) {
      this.enter("counting");
      this.monitor.countdown.textContent = String(left);
      this.timer = window.setTimeout(() => this.count(left - 1), 1000);
      return;
    }
    this.link.begin(this.options.stem);
    this.enter("recording");
    const [start, { limit }] = [performance.now(), this.choices];
    this.timer = window.setInterval(() => {
      const seconds = (performance.now() - start) / 1000;
      this.time.textContent = clock(seconds);
      // Nobody has walked to the keyboard, so there is nothing to trim.
      if (limit > 0 && seconds >= limit) this.halt();
    }, 100);
  }

  private enter(state: State): void {
    clearTimeout(this.timer);
    this.state = state;
    if (state !== "saving") this.time.textContent = clock(0);
    this.monitor.countdown.hidden = state !== "counting";
    this.monitor.element.classList.toggle("recording", state === "recording");
    this.feed.lock(state !== "idle");
    this.show();
    this.changed.emit();
  }

  private openLast(): void {
    this.app.studio.open(this.app.studio.documents.find(({ clip }) => clip === this.last) ?? null);
    this.app.showTab(this.options.review);
  }

  private show(): void {
    const { state, feed } = this;
    if (this.shown !== state) {
      const looks = {
        idle: ["Record", Circle],
        counting: ["Cancel", X],
        recording: ["Stop", Square],
        saving: ["Saving", Square],
      } as const;
      relabel(this.record, looks[state][0], looks[state][1], "Space");
      this.shown = state;
    }
    this.record.disabled = state === "saving" || !feed.live;
    this.discard.hidden = state !== "recording";
    this.review.hidden = state !== "idle" || !this.app.studio.documents.some(({ clip }) => clip === this.last);
    const rate = feed.rate > 0 ? `${feed.rate.toFixed(feed.rate < 10 ? 1 : 0)} frames a second` : "";
    const away = state === "idle" ? "Reconnecting…" : "Reconnecting… The recording is being kept.";
    this.status.textContent = this.away ? away : rate;
    this.status.classList.toggle("away", this.away);
  }
}
