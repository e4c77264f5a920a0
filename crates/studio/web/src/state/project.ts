import * as api from "../api";
import type { DocumentInfo, Session, Step } from "../api";
import { messageOf, showError, showMessage } from "../ui/messages";
import { CONTROLS, edited, editsOf, same } from "./edits";

/** How often the page looks for changes by another tab, another studio or an editor. */
const POLL_MILLISECONDS = 1000;

/** A take's steps here, and as the project last had them. */
interface Copy {
  /** Each is one step of undo. Changes in a row that name the same gesture, such as one drag, make one. */
  unsaved: { steps: Step[]; gesture: string | null }[];
  saved: Step[];
  revision: string;
}

const NO_STEPS: Step[] = [];

function present({ unsaved, saved }: Copy): Step[] {
  return unsaved.at(-1)?.steps ?? saved;
}

/** The page's copy of the project. It sends only what was edited here, and takes in what was edited elsewhere. */
export class Project {
  session: Session | null = null;
  online = true;
  /** Why an edit is waiting to be saved. */
  refusal: string | null = null;
  private readonly copies = new Map<string, Copy>();
  private queue: Promise<unknown> = Promise.resolve();
  private waiting: Promise<void> | null = null;

  constructor(private readonly changed: () => void) {
    const poll = () => {
      if (!document.hidden || this.unsaved) this.sync().catch(this.fail);
    };
    setInterval(poll, POLL_MILLISECONDS);
    addEventListener("visibilitychange", poll);
    addEventListener("beforeunload", (event) => {
      if (this.unsaved) event.preventDefault();
    });
  }

  get unsaved(): boolean {
    return [...this.copies.values()].some(({ unsaved }) => unsaved.length > 0);
  }

  stepsOf(take: DocumentInfo | null): Step[] {
    const copy = this.copies.get(take?.id ?? "");
    return copy ? present(copy) : NO_STEPS;
  }

  revise(take: DocumentInfo, steps: Step[], gesture: string | null): void {
    const unsaved = this.copies.get(take.id)?.unsaved ?? [];
    if (gesture !== null && unsaved.at(-1)?.gesture === gesture) unsaved.pop();
    unsaved.push({ steps, gesture });
    this.sync().catch(this.fail);
  }

  /** Undoes or redoes once all that was edited here is saved. Gives the name of a clip that this has changed. */
  async moveInHistory(way: "undo" | "redo"): Promise<string | null> {
    const done = this.sync().then(() => {
      const waiting = [...this.copies.values()].findLast(({ unsaved }) => unsaved.length > 0);
      if (!waiting) return api.moveInHistory(way);
      if (way === "undo") waiting.unsaved.pop();
      return null;
    });
    this.waiting = null;
    this.queue = done.catch(() => undefined);
    return done;
  }

  /** Saves and reads. One exchange runs at a time, so that no answer is older than the one before it. */
  sync(): Promise<void> {
    if (this.waiting) return this.waiting;
    const turn: Promise<void> = this.queue.then(() => {
      if (this.waiting === turn) this.waiting = null;
      return this.exchange();
    });
    this.queue = turn.catch(() => undefined);
    return (this.waiting = turn);
  }

  /** Shows an error, or that the server is gone. */
  readonly fail = (error: unknown): void => {
    if (api.statusOf(error) !== api.LOST) showError(error);
    else if (this.online) {
      this.online = false;
      this.changed();
    }
  };

  private async exchange(): Promise<void> {
    const [wasQuiet, refusals] = [this.online && !this.unsaved, [] as string[]];
    for (const take of this.session?.trouble ? [] : (this.session?.documents ?? [])) await this.save(take, refusals);
    const session = await api.session(wasQuiet ? this.session?.revision : "");
    this.online = true;
    this.refusal = refusals[0] ?? null;
    if (!session) return;
    this.adopt(session);
    this.changed();
    if (this.unsaved && this.refusal === null && !session.trouble) this.sync().catch(this.fail);
  }

  private async save(take: DocumentInfo, refusals: string[]): Promise<void> {
    const copy = this.copies.get(take.id);
    if (!copy) return;
    try {
      for (const edit of [...copy.unsaved]) {
        copy.revision = await api.save(take, copy.revision, edit.steps, edit.gesture);
        Object.assign(copy, { saved: edit.steps, unsaved: copy.unsaved.filter((other) => other !== edit) });
      }
    } catch (error) {
      const status = api.statusOf(error);
      if (status === api.LOST) throw error;
      if (status === api.UNSAVED) refusals.push(messageOf(error));
      else if (status !== api.STALE) {
        showError(error);
        copy.unsaved = [];
      }
    }
  }

  private adopt(session: Session): void {
    for (const { id, name } of this.session?.documents ?? []) {
      const copy = this.copies.get(id);
      if (!copy || session.documents.some((take) => take.id === id)) continue;
      if (copy.unsaved.length > 0)
        showMessage(`Your last edit of ${name} was not saved, as that take is no longer in the project.`, "warning");
      this.copies.delete(id);
    }
    this.session = session;
    for (const take of session.documents) {
      const { id, steps, revision } = take;
      const copy = this.copies.get(id) ?? { unsaved: [], saved: steps, revision };
      if (copy.revision !== revision) merge(take, copy);
      this.copies.set(id, copy);
    }
  }
}

/** Takes steps that were saved elsewhere, and keeps the unsaved edits here of controls that those leave alone. */
function merge(take: DocumentInfo, copy: Copy): void {
  const [base, mine] = [editsOf(copy.saved, take), editsOf(present(copy), take)];
  const merged = edited(take.steps, take, (theirs) => {
    for (const control of CONTROLS.filter((each) => !same(mine[each], base[each]) && !same(mine[each], theirs[each]))) {
      if (same(theirs[control], base[control])) Object.assign(theirs, { [control]: mine[control] });
      else showMessage(`${take.name} was changed elsewhere at the same time, and that change was kept.`, "warning");
    }
  });
  copy.unsaved = same(merged, take.steps) ? [] : [{ steps: merged, gesture: null }];
  Object.assign(copy, { saved: take.steps, revision: take.revision });
}
