/** What Repair, Edit and Export have in common on the stage. */

import { CircleAlert, LoaderCircle, LocateFixed, Trash2, Undo2, Unplug } from "lucide";
import type { App, Panel } from "../panel";
import type { Player } from "../state/player";
import type { Scope } from "../state/studio";
import { onPlayKey, PLAY_SHORTCUTS } from "../timeline/transport";
import { onTrimKey } from "../timeline/trim";
import { button, emptyState, iconButton } from "../ui/controls";
import { h, icon, refill, type Child } from "../ui/dom";
import { stepLabel } from "../ui/words";
import { Footage } from "./footage";
import { worded } from "./notes";
import { Remedy } from "./remedy";
import type { View } from "./view";
import { welcome } from "./welcome";

/** Radians: yaw and pitch. */
const ANGLES = { Front: [0, 0.05], Side: [Math.PI / 2, 0.05], Top: [0, 1.55] } as const;

interface Parts extends Omit<Panel, "stage" | "sidebar"> {
  /** The avatar stands in the last. */
  views: View[];
  sections: Child[];
  /** The default is `all`. */
  scope?: Scope;
  /** Whether it can show a set, and not only one of its clips. */
  showsSets?: boolean;
  /** Brings the controls up to date. It is called on any change while the tab is shown. */
  show(): void;
}

/** A tab that plays the current take, with its states of having none, of waiting and of failure. */
export function playerPanel(app: App, parts: Parts): Panel {
  const { studio, player } = app;
  const cover = h("div", "cover");
  const problem = h("div", { class: "problem overlay", role: "alert" });
  const footage = new Footage(studio, player);
  const [remedy, scope] = [new Remedy(studio, player), parts.scope ?? "all"];
  const views = [footage, ...parts.views].map((view) => view.element);
  const stage = h("div", "views", ...views, cameraTools(player), remedy.element, problem, cover);
  const sidebar = h("div", {}, ...parts.sections);
  const undo = () => studio.canUndo && button("Undo", () => studio.moveInHistory("undo"), { icon: Undo2 });

  const show = () => {
    if (!stage.isConnected) return;
    const [{ document, session }, { online }] = [studio, studio.project];
    if (document?.origin === "set" && !parts.showsSets) {
      app.showTab("set");
      return;
    }
    const [failure] = studio.result?.failures ?? [];
    const failed = studio.outcome?.steps[failure?.step ?? -1];
    const trouble = studio.problem ?? player.problem;
    const text = trouble ?? (failed && failure ? `${stepLabel(failed)} is left out. ${worded(failure.note)}` : null);
    // A shot or a set is nothing without its first step.
    const removable = trouble === null && failed && !["sequence", "pack"].includes(failed.do) && failed;
    const remove = removable && button("Remove it", () => studio.removeStep(removable), { icon: Trash2 });
    cover.hidden = player.outcome !== null;
    problem.hidden = !cover.hidden || text === null;
    stage.classList.toggle("unopened", session !== null && document === null);
    // The timeline would be on another clock until the server answers.
    const settled = player.outcome?.scope === scope;
    stage.ariaBusy = String(studio.busy || (studio.outcome !== player.outcome && trouble === null));
    if (parts.footer) parts.footer.inert = !settled;
    refill(problem, [text, failed, studio.canUndo], () => [icon(CircleAlert), h("p", {}, text), undo(), remove]);
    refill(cover, [trouble, document?.name, session !== null, online], () => {
      if (trouble !== null) return [emptyState(CircleAlert, "This take cannot be shown", trouble, undo())];
      if (!online) return [emptyState(Unplug, "No connection", "The take will show when the studio answers.")];
      if (document || !session) return [emptyState(LoaderCircle, "Getting the take ready", document?.name ?? "")];
      return [welcome(app)];
    });
    cover.classList.toggle("waiting", online && trouble === null && (document !== null || !session));
    remedy.show();
    parts.show();
  };
  studio.changed.listen(show);
  player.changed.listen(show);

  return {
    stage,
    sidebar,
    footer: parts.footer,
    shortcuts: [...PLAY_SHORTCUTS, ...(parts.shortcuts ?? [])],
    onKey: (event) => parts.onKey?.(event) === true || onPlayKey(player, event) || onTrimKey(studio, player, event),
    enter() {
      parts.views.at(-1)?.scene.add(player.avatar);
      const member = studio.documents.find(({ clip }) => clip === studio.edits?.set?.clips[studio.member]?.clip);
      if (member && !parts.showsSets) studio.open(member);
      studio.show(scope);
      player.activate(true);
      player.changed.emit();
      parts.enter?.();
    },
    leave() {
      player.activate(false);
      footage.pause();
      parts.leave?.();
    },
  };
}

function cameraTools(player: Player): HTMLElement {
  const { orbit } = player;
  const angles = Object.entries(ANGLES).map(([name, [yaw, pitch]]) =>
    button(name, () => orbit.turnTo(yaw, pitch), { kind: "quiet" }),
  );
  const reset = iconButton(LocateFixed, "Reset the camera", () => orbit.reset(), { shortcut: "F" });
  return h("div", { class: "camera-tools overlay", role: "group", "aria-label": "Camera" }, ...angles, reset);
}
