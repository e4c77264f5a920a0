import { Keyboard, PanelLeft, Redo2, Undo2, Unplug, type IconNode } from "lucide";
import type { App, Panel, TabName } from "../panel";
import { Player } from "../state/player";
import { Studio } from "../state/studio";
import { iconButton } from "../ui/controls";
import { ARROWS, bareButton, fill, h, icon } from "../ui/dom";
import { messageArea } from "../ui/messages";
import { Viewport } from "../view/viewport";
import { Files } from "./files";
import { showHelp } from "./help";
import { library } from "./library";
import { projectButton } from "./projects";

interface Tab {
  name: TabName;
  label: string;
  shape: IconNode;
  make: (app: App) => Panel;
}

/** The frame of the page: the tabs, the list of takes, and the places that a panel fills. */
export class Shell implements App {
  readonly viewport = new Viewport();
  readonly studio = new Studio();
  readonly player = new Player(this.studio, this.viewport.invalidate);
  readonly files: Files = new Files(this);
  private readonly panels = new Map<TabName, Panel>();
  panel: Panel | null = null;
  private readonly stage = h("div", "stage-content");
  private readonly sidebar = h("aside", { class: "sidebar", "aria-label": "Settings" });
  private readonly footer = h("div", "footer");
  private readonly main = h("div", { class: "workspace", id: "workspace", role: "tabpanel" });
  private readonly buttons: HTMLElement[];
  /** Whether the focus was last moved by the keyboard. */
  private tabbing = false;

  constructor(private readonly tabs: Tab[]) {
    this.buttons = tabs.map((tab, index) => this.tabButton(tab, index));
    const { studio } = this;
    const warning = h("span");
    const banner = h("div", { class: "banner", role: "alert", hidden: true }, icon(Unplug), warning);
    const stage = h("div", "stage", this.stage, this.viewport.canvas, messageArea);
    fill(this.main, stage, this.footer, this.sidebar);
    fill(document.body, this.header(), banner, h("main", {}, library(this), this.main), this.files.dropZone);
    studio.changed.listen(() => {
      const { online, refusal, session } = studio.project;
      const cause = session?.trouble ?? refusal;
      const unsaved = cause === null ? "" : `Edits wait in this tab until the project can be saved. ${cause}`;
      const text = online
        ? unsaved
        : "The studio is not answering. Is “posewright studio” still running? Trying again…";
      if (warning.textContent !== text) warning.textContent = text;
      banner.hidden = text === "";
      document.body.classList.toggle("busy", studio.busy);
      document.title = studio.document ? `${studio.document.name} · Posewright Studio` : "Posewright Studio";
    });
    const moveFocus = (byKeyboard: boolean) => {
      this.tabbing = byKeyboard;
      if (byKeyboard) studio.endGesture();
      else studio.setDragging(true);
    };
    addEventListener("keydown", (event) => {
      if (event.key === "Tab") moveFocus(true);
      if (!event.defaultPrevented && !this.belongsToControl(event) && this.onKey(event)) event.preventDefault();
    });
    addEventListener("pointerdown", () => moveFocus(false), true);
    for (const end of ["pointerup", "pointercancel", "dragend"])
      addEventListener(end, () => studio.setDragging(false), true);

    const followAddress = () => this.showTab(tabs.find(({ name }) => `#${name}` === location.hash)?.name ?? "repair");
    addEventListener("hashchange", followAddress);
    followAddress();
    studio.refresh().catch(studio.fail);
  }

  showTab(name: TabName): void {
    const panel = this.panels.get(name) ?? this.tabs.find((tab) => tab.name === name)?.make(this);
    if (!panel || panel === this.panel) return;
    this.panels.set(name, panel);
    this.panel?.leave?.();
    this.panel = panel;
    for (const tab of this.buttons) {
      const chosen = tab.id === `tab-${name}`;
      tab.ariaSelected = String(chosen);
      tab.tabIndex = chosen ? 0 : -1;
    }
    this.main.setAttribute("aria-labelledby", `tab-${name}`);
    history.replaceState(null, "", `#${name}`);
    fill(this.stage, panel.stage);
    fill(this.sidebar, panel.sidebar);
    fill(this.footer, panel.footer);
    panel.enter?.();
    this.viewport.invalidate();
  }

  private tabButton({ name, label, shape }: Tab, index: number): HTMLElement {
    const title = `${label} (${index + 1})`;
    const attributes = { role: "tab", id: `tab-${name}`, "aria-controls": "workspace", "aria-label": label, title };
    const tab = bareButton(attributes, () => this.showTab(name), icon(shape), h("span", {}, label));
    tab.onkeydown = (event) => {
      const step = ARROWS[event.key]?.[0];
      // After a click the arrows go on stepping through frames.
      if (!step || !this.tabbing) return;
      event.preventDefault();
      const next = this.buttons.at((index + step) % this.buttons.length);
      next?.focus();
      next?.click();
    };
    return tab;
  }

  private header(): HTMLElement {
    const { studio } = this;
    const undo = iconButton(Undo2, "Undo", () => void studio.moveInHistory("undo"), { shortcut: "Ctrl+Z" });
    const redo = iconButton(Redo2, "Redo", () => void studio.moveInHistory("redo"), { shortcut: "Ctrl+Shift+Z" });
    const help = iconButton(Keyboard, "Shortcuts", () => showHelp(this.panel), { shortcut: "?" });
    const fold = () => document.body.classList.toggle("folded");
    const takes = iconButton(PanelLeft, "Show or hide the takes", fold);
    studio.changed.listen(() => {
      undo.disabled = !studio.canUndo;
      redo.disabled = !studio.session?.canRedo;
    });
    return h(
      "header",
      "top",
      h("div", "brand", h("h1", {}, h("img", { src: "/icon.svg", alt: "Posewright Studio" })), projectButton(studio)),
      h("div", { role: "tablist", "aria-label": "Workspaces" }, ...this.buttons),
      h(
        "div",
        "tools",
        h("span", { class: "working", "aria-hidden": "true" }, "Working"),
        undo,
        redo,
        h("hr"),
        takes,
        help,
      ),
    );
  }

  private belongsToControl({ target, key }: KeyboardEvent): boolean {
    if (!(target instanceof HTMLElement)) return false;
    if (target.closest("dialog[open], textarea, input:not([type=range], [type=checkbox], [type=radio])")) return true;
    if (/^(Arrow|Home|End|Page)/.test(key)) return target.matches("select, [type=range], [type=radio]");
    // The space bar presses a button that was reached by keyboard, but plays after a click on one.
    if (key === " ") return this.tabbing && target.matches("button, summary, select, [type=checkbox], [type=radio]");
    return key === "Enter" && target.matches("button, summary, a, select");
  }

  private onKey(event: KeyboardEvent): boolean {
    const key = event.key.toLowerCase();
    if (event.altKey) return false;
    if (event.ctrlKey || event.metaKey) {
      if (key === "y" || (key === "z" && event.shiftKey)) void this.studio.moveInHistory("redo");
      else if (key === "z") void this.studio.moveInHistory("undo");
      else if (key === "o") void this.files.choose();
      else return false;
      return true;
    }
    if (this.panel?.onKey?.(event)) return true;
    const tab = this.tabs[Number(key) - 1];
    const orbits = new Set(this.viewport.shown.map((view) => view.orbit));
    if (tab) this.showTab(tab.name);
    else if (key === "?") showHelp(this.panel);
    else if (key === "f") for (const orbit of orbits) orbit.reset();
    else if (["+", "=", "-"].includes(key)) for (const orbit of orbits) orbit.zoomBy(key === "-" ? 1.2 : 1 / 1.2);
    else return false;
    return true;
  }
}
