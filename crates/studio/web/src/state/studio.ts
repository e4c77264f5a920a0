import * as api from "../api";
import type { DocumentInfo, Inspection, Result, Session, Step } from "../api";
import { messageOf, showMessage } from "../ui/messages";
import { edited, editsOf, same, unedited, type Edits } from "./edits";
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
  scope: Scope;
  /** The steps that it was made of. */
  steps: Step[];
  draft: boolean;
  result: Result;
}

/** How much of a take's work is shown: the whole take, repaired but with no edit; all but its loop; or all. */
export type Scope = "plain" | "uncut" | "all";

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
  /** Which clip of a set is shown. */
  member = 0;
  /** The takes in which a step was seen to fail. */
  readonly failing = new Set<string>();
  /** Tells one drag or visit to a control from the next. */
  private visit = "";
  private dragging = false;
  private historyMoves = 0;
  private evaluating = false;
  private stale = false;
  private scope: Scope = "all";
  /** What `inspection` was made from. */
  private inspected = "";

  get session(): Session | null {
    return this.project.session;
  }

  /** The takes that are open. */
  get documents(): DocumentInfo[] {
    return this.session?.documents.filter(({ closed }) => !closed) ?? [];
  }

  /** The clips that the current one may be made from, with their names. One that is made from it may not. */
  get usable(): [clip: string, name: string][] {
    const own = this.document?.clip ?? "";
    const free = this.documents.filter(
      ({ clip, uses, origin }) => origin !== "set" && clip !== own && !uses.includes(own),
    );
    return free.map(({ clip, name }) => [clip, name]);
  }

  nameOf(clip: string): string {
    return this.session?.documents.find((each) => each.clip === clip)?.name ?? clip;
  }

  /** Whether an answer or a save is awaited. */
  get busy(): boolean {
    const { online, unsaved, refusal, session } = this.project;
    return this.evaluating || this.historyMoves > 0 || (online && unsaved && refusal === null && !session?.trouble);
  }

  get steps(): Step[] {
    return this.project.stepsOf(this.document);
  }

  get edits(): Edits | null {
    return this.document && editsOf(this.steps, this.document);
  }

  get result(): Result | null {
    return this.outcome?.result ?? null;
  }

  get canUndo(): boolean {
    return this.project.unsaved || (this.session?.canUndo ?? false);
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
      [this.inspected, this.member] = ["", 0];
    }
    this.document = take;
    sessionStorage.setItem(STORED_TAKE, take?.id ?? "");
    this.update();
  }

  async close(take: DocumentInfo): Promise<void> {
    await api.setClosed(take, true);
    await this.refresh();
  }

  async reopen(take: DocumentInfo): Promise<void> {
    await api.setClosed(take, false);
    await this.refresh(take.clip);
  }

  /** Each take that is on it goes back to its own skin. */
  async closeCharacter(id: string): Promise<void> {
    for (const take of this.documents) {
      this.change(take, (edits) => edits.character === id && (edits.character = null), null);
    }
    await this.project.sync();
    await api.unlistCharacter(id);
    await this.refresh();
  }

  /** Changes in a row that name the same `gesture`, such as those of one drag, are undone together. */
  edit(change: (edits: Edits) => void, gesture: string | null = null): void {
    if (this.document) this.change(this.document, change, gesture);
  }

  removeStep(step: Step): void {
    const place = this.steps.findIndex((each) => same(each, step));
    if (!this.document || place < 0) return;
    this.project.revise(this.document, this.steps.toSpliced(place, 1), null);
    this.update();
  }

  /** Adds a shot or a set, and shows it. */
  async compose(steps: Step[]): Promise<void> {
    await this.project.sync();
    await this.refresh((await api.compose(steps)).clips[0]);
  }

  /** While the pointer is down, results are drafts. */
  setDragging(dragging: boolean): void {
    this.dragging = dragging;
    if (dragging) this.endGesture();
    else if (this.outcome?.draft === true || this.evaluating) this.update();
  }

  endGesture(): void {
    this.visit = crypto.randomUUID();
  }

  async moveInHistory(way: "undo" | "redo"): Promise<void> {
    this.historyMoves += 1;
    this.changed.emit();
    await this.project
      .moveInHistory(way)
      .then((clip) => this.refresh(clip ?? undefined))
      .catch(this.fail);
    this.historyMoves -= 1;
    this.update();
  }

  /** With the scope `plain`, `inspection` is kept up to date. */
  show(scope: Scope, member = this.member): void {
    Object.assign(this, { scope, member });
    this.update();
  }

  /** It is saved apart from its evaluation, so that a reload during a slow repair loses nothing. */
  private change(take: DocumentInfo, change: (edits: Edits) => void, gesture: string | null): void {
    const before = this.project.stepsOf(take);
    const steps = edited(before, take, change);
    if (same(steps, before)) return;
    this.project.revise(take, steps, gesture && `${this.visit} ${take.id} ${gesture}`);
    this.update();
  }

  /** Stays with the same take as the project changes, and says so if it cannot. */
  private follow(): void {
    const { document: old, documents, session } = this;
    const id = old?.id ?? sessionStorage.getItem(STORED_TAKE);
    if (old && this.historyMoves === 0 && !session?.documents.some((take) => take.id === id))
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
      const fails = this.problem !== null || (this.result?.failures.length ?? 0) > 0;
      if (this.isCurrent(document) && this.scope === "all" && !fails) this.failing.delete(document.id);
      if (this.isCurrent(document) && fails) this.failing.add(document.id);
      this.changed.emit();
    }
    this.evaluating = false;
    this.changed.emit();
  }

  private isCurrent({ id }: DocumentInfo): boolean {
    return id === this.document?.id;
  }

  private async fetchOutcome(take: DocumentInfo): Promise<void> {
    const [{ scope, member, outcome: old }, { whole, worn, uncut }] = [this, unedited(this.steps)];
    const steps = { plain: worn, uncut, all: this.steps }[scope];
    const subject = JSON.stringify([take.inputs, steps, member]);
    const known = old?.subject === subject && (this.dragging || !old.draft) ? old : null;
    if (known?.scope !== scope) {
      const draft = known?.draft ?? (this.dragging && old !== null);
      const result = known?.result ?? (await api.evaluate(take, steps, member, draft));
      if (!this.isCurrent(take)) return;
      if (draft && old) Object.assign(result, { spectrum: old.result.spectrum });
      this.outcome = { id: take.id, subject, edits: editsOf(steps, take), scope, steps, draft, result };
      this.changed.emit();
    }
    // With repair off, the map still shows what it would do.
    const repaired = edited(whole, take, ({ repair }) => (repair.on = true));
    const inspected = JSON.stringify([take.inputs, repaired]);
    if (this.scope !== "plain" || !take.humanoid || inspected === this.inspected) return;
    const inspection = await api.inspect(take, repaired);
    if (this.isCurrent(take)) Object.assign(this, { inspection, inspected });
  }
}
