import { CircleAlert, CircleCheck, Clock, LoaderCircle, X } from "lucide";
import type { DocumentInfo } from "../api";
import { Signal } from "../state/signal";
import { iconButton } from "../ui/controls";
import { h, icon } from "../ui/dom";
import { messageOf } from "../ui/messages";

export interface Job {
  file: File;
  signal: AbortSignal;
  /** Tells of the frames so far, and the share of the video that they are. */
  progress: (frames: number, done: number) => void;
}

interface Entry {
  job: Job;
  mark: (state: keyof typeof ICONS, text: string) => void;
}

const ICONS = { waiting: Clock, tracking: LoaderCircle, done: CircleCheck, failed: CircleAlert };

/** Videos that wait their turn. One that fails does not stop the next. */
export class Queue {
  readonly changed = new Signal();
  readonly element = h("ul", { class: "queue group", "aria-label": "Videos" });
  busy = false;
  /** The takes of the videos that came since it was last idle. */
  made: DocumentInfo[] = [];
  private readonly entries: Entry[] = [];

  constructor(private readonly track: (job: Job) => Promise<DocumentInfo>) {
    // A page cannot open the files again by itself.
    addEventListener("beforeunload", (event) => {
      if (this.busy) event.preventDefault();
    });
  }

  /** Whether none waits, and none has failed that the user has yet to see. */
  get isLast(): boolean {
    return this.entries.length === 0 && this.element.querySelector(".failed") === null;
  }

  add(files: File[]): void {
    this.entries.push(...files.map((file) => this.list(file)));
    if (!this.busy && files.length > 0) void this.work();
  }

  private list(file: File): Entry {
    const cancel = new AbortController();
    const [sign, detail, bar] = [h("span"), h("small"), h("progress", { "aria-label": file.name })];
    const remove = () => {
      cancel.abort();
      item.remove();
    };
    const text = h("div", "text", h("span", { title: file.name }, file.name), detail, bar);
    const item = h("li", {}, sign, text, iconButton(X, `Remove ${file.name}`, remove));
    const mark: Entry["mark"] = (state, words) => {
      item.className = state;
      sign.replaceChildren(icon(ICONS[state]));
      detail.textContent = words;
      bar.hidden = state !== "tracking";
    };
    const progress = (frames: number, done: number) => {
      detail.textContent = `Frame ${frames}`;
      if (done > 0) bar.value = done;
    };
    mark("waiting", "Waiting");
    this.element.append(item);
    item.scrollIntoView({ block: "nearest" });
    return { job: { file, signal: cancel.signal, progress }, mark };
  }

  private async work(): Promise<void> {
    [this.busy, this.made] = [true, []];
    this.changed.emit();
    for (let entry = this.entries.shift(); entry; entry = this.entries.shift()) {
      if (entry.job.signal.aborted) continue;
      entry.mark("tracking", "Opening");
      try {
        const take = await this.track(entry.job);
        this.made.push(take);
        entry.mark("done", `${take.frames} frames, ${take.seconds.toFixed(1)} s`);
      } catch (error) {
        entry.mark("failed", messageOf(error));
      }
    }
    this.busy = false;
    this.changed.emit();
  }
}
