import * as api from "../api";
import type { DocumentInfo, Inspection, Result, Session, Step } from "../api";
import { messageOf, showMessage } from "../ui/messages";
import { edited, editsOf, same, unedited, type Edits } from "./edits";
import type { History } from "./history";
import { Project } from "./project";
import { Signal } from "./signal";

/** Where a tab keeps its take over a reload. */
const STORED_TAKE = "posewright.take";

/** What the server made of some steps. */
export interface Outcome {
  id: string;
  /** All that it was made from, as text. */
  subject: string;
  edits: Edits;
  /** Whether it is of the whole take, repaired but with no edit. */
  plain: boolean;
  result: Result;
}

/** The current take of the project, and what the server made of it. */
export class Studio {
  /** After any change to what this class shows. */
  readonly changed = new Signal();
  readonly project = new Project(() => this.follow());
  /** Shows an error, or that the server is gone. */
  readonly fail = this.project.fail;
  document: DocumentInfo | null = null;
  outcome: Outcome | null = null;
  inspection: Inspection | null = null;
  /** Why the current steps have no result. */
  problem: string | null = null;
  /** The takes that have been closed here since the last edit, which are the first to be undone. */
  private closed: DocumentInfo[] = [];
  private evaluating = false;
  private stale = false;
  private inspecting = false;
  /** What `inspection` was made from. */
  private inspected = "";

  get session(): Session | null {
    return this.project.session;
  }

  /** The takes that are open. */
  get documents(): DocumentInfo[] {
    return this.session?.documents.filter(({ closed }) => !closed) ?? [];
  }

  /** Whether an answer or a save is awaited. */
  get busy(): boolean {
    const { online, unsaved, refusal, session } = this.project;
    return this.evaluating || (online && unsaved && refusal === null && !session?.trouble);
  }

  get history(): History<Step[]> | null {
    return this.project.history(this.document);
  }

  get steps(): Step[] {
    return this.history?.present ?? [];
  }

  get edits(): Edits | null {
    return this.document && editsOf(this.steps, this.document);
  }

  get result(): Result | null {
    return this.outcome?.result ?? null;
  }

  get canUndo(): boolean {
    return this.closed.length > 0 || (this.history?.canUndo ?? false);
  }

  /** Brings the project up to date, and shows the take of this `clip`, such as a new recording. */
  async refresh(clip?: string): Promise<void> {
    await this.project.sync();
    const take = this.documents.find((each) => each.clip === clip);
    if (take) this.open(take);
  }

  open(take: DocumentInfo | null): void {
    if (take?.id !== this.document?.id) {
      this.outcome = this.inspection = this.problem = null;
      this.inspected = "";
    }
    this.document = take;
    sessionStorage.setItem(STORED_TAKE, take?.id ?? "");
    this.update();
  }

  async close(take: DocumentInfo): Promise<void> {
    await api.setClosed(take, true);
    this.closed.push(take);
    await this.refresh();
  }

  async reopen(take: DocumentInfo): Promise<void> {
    this.closed = this.closed.filter(({ id }) => id !== take.id);
    await api.setClosed(take, false);
    await this.refresh(take.clip);
  }

  /** Each take that is on it goes back to its own skin, by an edit that can be undone. */
  async closeCharacter(id: string): Promise<void> {
    for (const take of this.documents) {
      this.change(take, (edits) => edits.character === id && (edits.character = null), null);
    }
    await api.unlistCharacter(id);
    await this.refresh();
  }

  /** See `History.push` for `gesture`. */
  edit(change: (edits: Edits) => void, gesture: string | null = null): void {
    if (this.document) this.change(this.document, change, gesture);
  }

  undo(): void {
    const take = this.closed.at(-1);
    if (take) this.reopen(take).catch(this.fail);
    else this.history?.undo();
    this.save();
  }

  redo(): void {
    this.history?.redo();
    this.save();
  }

  /** While inspecting, `inspection` is kept up to date and the outcome is plain. */
  inspect(wanted: boolean): void {
    if (this.inspecting === wanted) return;
    this.inspecting = wanted;
    this.update();
  }

  private change(take: DocumentInfo, change: (edits: Edits) => void, gesture: string | null): void {
    const history = this.project.history(take);
    const steps = history && edited(history.present, take, change);
    if (!steps || same(steps, history.present)) return;
    history.push(steps, gesture);
    this.closed = [];
    this.save();
  }

  /** Apart from evaluation, so that a reload during a slow repair loses nothing. */
  private save(): void {
    this.project.sync().catch(this.fail);
    this.update();
  }

  /** Stays with the same take as the project changes, and says so if it cannot. */
  private follow(): void {
    const { document: old, documents, session } = this;
    const id = old?.id ?? sessionStorage.getItem(STORED_TAKE);
    if (old && !session?.documents.some((take) => take.id === id))
      showMessage(`${old.name} has changed on disk, or is no longer in the project.`, "warning");
    const named = (clip?: string | null) => documents.find((take) => take.clip === clip);
    const take = documents.find((each) => each.id === id) ?? named(old?.clip) ?? named(session?.current);
    if (session) this.open(take ?? documents.at(-1) ?? null);
    else this.changed.emit();
  }

  private update(): void {
    this.stale = true;
    if (this.project.online && !this.evaluating) void this.evaluate();
    this.changed.emit();
  }

  /** One request is in flight at a time, and the next is for the newest steps. */
  private async evaluate(): Promise<void> {
    this.evaluating = true;
    while (this.stale && this.project.online && this.document) {
      this.stale = false;
      const { document } = this;
      try {
        await this.fetchOutcome(document);
        this.problem = null;
      } catch (error) {
        if (api.statusOf(error) === api.LOST) this.fail(error);
        else if (this.isCurrent(document)) this.problem = messageOf(error);
      }
      this.changed.emit();
    }
    this.evaluating = false;
    this.changed.emit();
  }

  private isCurrent({ id }: DocumentInfo): boolean {
    return id === this.document?.id;
  }

  private async fetchOutcome(take: DocumentInfo): Promise<void> {
    const [plain, { whole, worn }] = [this.inspecting, unedited(this.steps)];
    const steps = plain ? worn : this.steps;
    const subject = JSON.stringify([take.inputs, steps]);
    const known = this.outcome?.subject === subject ? this.outcome : null;
    if (known?.plain !== plain) {
      const result = known?.result ?? (await api.evaluate(take, steps));
      if (!this.isCurrent(take)) return;
      this.outcome = { id: take.id, subject, edits: editsOf(steps, take), plain, result };
      this.changed.emit();
    }
    // With repair off, the map still shows what it would do.
    const repaired = edited(whole, take, ({ repair }) => (repair.on = true));
    const inspected = JSON.stringify([take.inputs, repaired]);
    if (!this.inspecting || !take.humanoid || inspected === this.inspected) return;
    const inspection = await api.inspect(take, repaired);
    if (this.isCurrent(take)) Object.assign(this, { inspection, inspected });
  }
}
