import * as api from "../api";
import type { DocumentInfo, Inspection, Recipe, Result, Session } from "../api";
import { messageOf, showError } from "../ui/messages";
import { History } from "./history";
import { Signal } from "./signal";

const RETRY_MILLISECONDS = 1500;

/** What the server made of a recipe. */
export interface Outcome {
  id: string;
  recipe: Recipe;
  /** Whether it is of the whole take, repaired but with no edit. */
  plain: boolean;
  result: Result;
}

/** The repair and the character alone, so that the result keeps the document's clock. */
function withoutEdits(recipe: Recipe): Recipe {
  const warp = { ...recipe.warp, reach: [], retime: [] };
  return { ...recipe, trim: null, blend: null, gains: recipe.gains.map(() => 1), age: null, childlike: 0, warp };
}

/** The open documents, the current one's recipe with its history, and what the server made of it. */
export class Studio {
  /** After any change to what this class shows. */
  readonly changed = new Signal();
  session: Session | null = null;
  outcome: Outcome | null = null;
  inspection: Inspection | null = null;
  /** Why the current recipe has no result. */
  problem: string | null = null;
  busy = false;
  online = true;
  private id: string | null = null;
  private readonly histories = new Map<string, History<Recipe>>();
  /** Recipes that the server has yet to store, by document. */
  private readonly unsaved = new Map<string, Recipe>();
  private saving = false;
  private stale = false;
  private inspecting = false;
  /** The document and settings that `inspection` is of. */
  private inspected = "";

  get document(): DocumentInfo | null {
    return this.session?.documents.find(({ id }) => id === this.id) ?? null;
  }

  get history(): History<Recipe> | null {
    return this.histories.get(this.id ?? "") ?? null;
  }

  get recipe(): Recipe | null {
    return this.history?.present ?? null;
  }

  get result(): Result | null {
    return this.outcome?.result ?? null;
  }

  /** Reads the lists of documents and characters again, and opens the document `id`, such as a new recording. */
  async refresh(id?: string): Promise<void> {
    const session = await api.session();
    // A server that was started anew gives the same ids to other documents.
    const same = (old: DocumentInfo) => session.documents.some(({ id, name }) => id === old.id && name === old.name);
    for (const old of this.session?.documents.filter((document) => !same(document)) ?? []) {
      this.histories.delete(old.id);
      this.unsaved.delete(old.id);
      if (old.id === this.id) this.id = null;
    }
    this.session = session;
    this.online = true;
    const has = (wanted: string | null | undefined) => session.documents.some((document) => document.id === wanted);
    for (const { id, recipe } of session.documents) {
      if (!this.histories.has(id)) this.histories.set(id, new History(recipe));
    }
    this.open([id, this.id, session.current, session.documents.at(-1)?.id].find(has) ?? null);
  }

  open(id: string | null): void {
    if (id !== this.id || id === null) {
      this.outcome = this.inspection = this.problem = null;
      this.inspected = "";
    }
    this.id = id;
    this.update();
  }

  async close(id: string): Promise<void> {
    await api.closeDocument(id);
    await this.forget((recipe) => (recipe.blend?.document === id ? { ...recipe, blend: null } : recipe));
  }

  async closeCharacter(id: string): Promise<void> {
    await api.call(`/characters/${id}`, { method: "DELETE" });
    await this.forget((recipe) => (recipe.character === id ? { ...recipe, character: null } : recipe));
  }

  /** Takes what was closed out of every step of every history, so that no undo brings it back. */
  private async forget(without: (recipe: Recipe) => Recipe): Promise<void> {
    for (const history of this.histories.values()) history.rewrite(without);
    await this.refresh();
  }

  /** Changes a copy of the recipe. See `History.push` for `gesture`. */
  edit(change: (recipe: Recipe) => void, gesture: string | null = null): void {
    const { history } = this;
    if (!history) return;
    const recipe = structuredClone(history.present);
    change(recipe);
    if (JSON.stringify(recipe) === JSON.stringify(history.present)) return;
    history.push(recipe, gesture);
    this.update();
  }

  undo(): void {
    this.history?.undo();
    this.update();
  }

  redo(): void {
    this.history?.redo();
    this.update();
  }

  /** While inspecting, `inspection` is kept up to date and the outcome is plain. */
  inspect(wanted: boolean): void {
    if (this.inspecting === wanted) return;
    this.inspecting = wanted;
    this.update();
  }

  /** Shows an error, or, if the server is gone, waits for it to return. */
  readonly fail = (error: unknown): void => {
    if (!isLoss(error)) showError(error);
    else if (this.online) {
      this.online = false;
      this.changed.emit();
      void this.reconnect();
    }
  };

  private async reconnect(): Promise<void> {
    while (!this.online) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
      await this.refresh().catch(() => undefined);
    }
  }

  private update(): void {
    if (this.id !== null && this.recipe) this.unsaved.set(this.id, this.recipe);
    this.stale = true;
    if (this.online && !this.saving) void this.save();
    if (this.online && !this.busy) void this.evaluate();
    this.changed.emit();
  }

  /** Apart from evaluation, so that a reload during a slow repair loses nothing. */
  private async save(): Promise<void> {
    this.saving = true;
    for (const [id, recipe] of this.unsaved) {
      this.unsaved.delete(id);
      try {
        await api.keepRecipe(id, recipe);
      } catch (error) {
        // A recipe that is refused here is refused by `evaluate` too, which says why.
        if (!isLoss(error)) continue;
        if (!this.unsaved.has(id)) this.unsaved.set(id, recipe);
        this.fail(error);
        break;
      }
    }
    this.saving = false;
  }

  /** One request is in flight at a time, and the next is for the newest recipe. */
  private async evaluate(): Promise<void> {
    this.busy = true;
    while (this.stale && this.online) {
      this.stale = false;
      const { document, recipe } = this;
      if (!document || !recipe) break;
      try {
        await this.fetchOutcome(document, recipe);
        this.problem = null;
      } catch (error) {
        if (isLoss(error)) this.fail(error);
        else if (document.id === this.id) this.problem = messageOf(error);
      }
      this.changed.emit();
    }
    this.busy = false;
    this.changed.emit();
  }

  private async fetchOutcome({ id, humanoid }: DocumentInfo, edited: Recipe): Promise<void> {
    const plain = this.inspecting;
    const recipe = plain ? withoutEdits(edited) : edited;
    const known = JSON.stringify(this.outcome?.recipe) === JSON.stringify(recipe) ? this.outcome : null;
    if (known?.plain !== plain) {
      const result = known?.result ?? (await api.evaluate(id, recipe));
      if (id !== this.id) return;
      this.outcome = { id, recipe, plain, result };
      this.changed.emit();
    }
    const subject = JSON.stringify([id, recipe.repair]);
    if (!this.inspecting || !humanoid || subject === this.inspected) return;
    const inspection = await api.inspect(id, recipe.repair);
    if (id !== this.id) return;
    this.inspection = inspection;
    this.inspected = subject;
  }
}

function isLoss(error: unknown): boolean {
  return error instanceof api.ApiError && error.status === 0;
}
