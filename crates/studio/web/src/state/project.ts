import * as api from "../api";
import type { DocumentInfo, Session, Step } from "../api";
import { messageOf, showError, showMessage } from "../ui/messages";
import { CONTROLS, edited, editsOf, same } from "./edits";
import { History } from "./history";

/** How often the page looks for changes by another tab, another studio or an editor. */
const POLL_MILLISECONDS = 1000;

/** A take's steps here, and as the project last had them. */
interface Copy {
  history: History<Step[]>;
  saved: Step[];
  revision: string;
}

/** The page's copy of the project. It sends only what was edited here, and takes in what was edited elsewhere. */
export class Project {
  session: Session | null = null;
  online = true;
  /** Why an edit is waiting to be saved. */
  refusal: string | null = null;
  private readonly copies = new Map<string, Copy>();
  private queue = Promise.resolve();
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
    return [...this.copies.values()].some(({ history, saved }) => history.present !== saved);
  }

  history(take: DocumentInfo | null): History<Step[]> | null {
    return this.copies.get(take?.id ?? "")?.history ?? null;
  }

  /** Saves and reads. One exchange runs at a time, so that no answer is older than the one before it. */
  sync(): Promise<void> {
    this.waiting ??= this.queue.then(() => {
      this.waiting = null;
      return this.exchange();
    });
    this.queue = this.waiting.catch(() => undefined);
    return this.waiting;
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
    const steps = copy?.history.present;
    if (!steps || steps === copy.saved) return;
    try {
      Object.assign(copy, { revision: await api.save(take, copy.revision, steps), saved: steps });
    } catch (error) {
      const status = api.statusOf(error);
      if (status === api.LOST) throw error;
      if (status === api.UNSAVED) refusals.push(messageOf(error));
      else if (status !== api.STALE) {
        showError(error);
        copy.history.present = copy.saved;
      }
    }
  }

  private adopt(session: Session): void {
    for (const { id, name } of this.session?.documents ?? []) {
      const copy = this.copies.get(id);
      if (!copy || session.documents.some((take) => take.id === id)) continue;
      if (copy.history.present !== copy.saved)
        showMessage(`Your last edit of ${name} was not saved, as that take is no longer in the project.`, "warning");
      this.copies.delete(id);
    }
    this.session = session;
    for (const take of session.documents) {
      const { id, steps, revision } = take;
      const copy = this.copies.get(id) ?? { history: new History<Step[]>(steps), saved: steps, revision };
      if (copy.revision !== revision) merge(take, copy);
      this.copies.set(id, copy);
    }
  }
}

/** Takes steps that were saved elsewhere, and keeps the unsaved edits here of controls that those leave alone. */
function merge(take: DocumentInfo, copy: Copy): void {
  const [base, mine] = [editsOf(copy.saved, take), editsOf(copy.history.present, take)];
  const merged = edited(take.steps, take, (theirs) => {
    for (const control of CONTROLS.filter((each) => !same(mine[each], base[each]) && !same(mine[each], theirs[each]))) {
      if (same(theirs[control], base[control])) Object.assign(theirs, { [control]: mine[control] });
      else
        showMessage(`${take.name} was changed elsewhere at the same time. Undo brings your version back.`, "warning");
    }
  });
  copy.history.push(same(merged, take.steps) ? take.steps : merged, null);
  Object.assign(copy, { saved: take.steps, revision: take.revision });
}
