import { Download, Gamepad2, Play, X } from "lucide";
import { exportCurrent } from "../export/save";
import type { App, Panel } from "../panel";
import { acceptDrop } from "../shell/dragging";
import { Timeline } from "../timeline/timeline";
import { adder, button, hint, iconButton, row, section, segmented, select } from "../ui/controls";
import { h, refill } from "../ui/dom";
import { playerPanel } from "../view/stage";

const TRAVELS = [
  ["root", "Root motion"],
  ["still", "In place"],
] as const;

/** Named clips on one character, in one file for a game engine. */
export function setPanel(app: App): Panel {
  const { studio, player } = app;
  const view = app.viewport.view("A clip of the set", player.orbit);
  const list = h("ul", { class: "members", "aria-label": "Clips of the set" });

  /** The first of `walk`, `walk-2` and so on that the set does not have. */
  const freeName = (wanted: string, place = -1) => {
    const taken = studio.edits?.set?.clips.filter((_, at) => at !== place).map(({ name }) => name.toLowerCase()) ?? [];
    let name = wanted;
    for (let number = 2; taken.includes(name.toLowerCase()); number++) name = `${wanted}-${number}`;
    return name;
  };
  const start = (...clips: string[]) =>
    studio.compose([{ do: "pack", with: clips, names: clips, to: studio.edits?.character }]);
  const addClip = (clip: string) => {
    const own = studio.document?.clip ?? clip;
    if (!studio.edits?.set) return void start(...new Set([own, clip])).catch(studio.fail);
    studio.edit(({ set }) => set?.clips.push({ clip, name: freeName(clip) }));
    studio.show("all", studio.edits.set.clips.length - 1);
  };
  const add = adder("Add a clip", addClip);
  const travel = segmented("Travel", TRAVELS, (value) =>
    studio.edit(({ set }) => set && (set.inPlace = value === "still")),
  );
  const rate = select("Frames a second", [], (value) => studio.edit(({ set }) => set && (set.fps = Number(value))));
  const saves = ["glb", "fbx"].map((format) =>
    button(`Export ${format.toUpperCase()}`, () => exportCurrent(studio, format), { icon: Download, kind: "primary" }),
  );
  const about = hint(
    "A set holds many clips on one character, each named, starting at the origin and facing forward. Cut a loop in the Shot tab first, if a clip should cycle.",
  );
  const begin = button("Start a set with this take", () => start(studio.document?.clip ?? ""), {
    icon: Gamepad2,
    kind: "primary",
  });
  const opening = section("A set for a game", about, begin);
  const sections = [
    section("Clips", list, add.element, hint("Or drag takes here from the list.")),
    section(
      "For the engine",
      travel.element,
      hint("Root motion moves the root bone. In place leaves the travel to your game."),
      rate.element,
      row(...saves),
    ),
  ];
  for (const target of [view.element, opening, ...sections]) acceptDrop(target, addClip);

  const member = ({ clip, name }: { clip: string; name: string }, place: number, { length }: unknown[]) => {
    const input = h("input", {
      type: "text",
      value: name,
      "aria-label": `Name of ${studio.nameOf(clip)}`,
      "data-key": `name ${place}`,
    });
    input.onchange = () => {
      input.value = freeName(input.value.trim() || name, place);
      studio.edit(({ set }) => set?.clips[place] && (set.clips[place].name = input.value));
    };
    const look = iconButton(Play, `Show ${name}`, () => studio.show("all", place), { key: `show ${place}` });
    look.ariaPressed = String(place === Math.min(studio.member, length - 1));
    const remove = () => studio.edit(({ set }) => set?.clips.splice(place, 1));
    return h("li", {}, look, input, length > 1 && iconButton(X, `Take out ${name}`, remove));
  };
  const show = () => {
    const set = studio.edits?.set;
    opening.hidden = !!set;
    for (const each of sections) each.hidden = !set;
    view.caption.textContent = (set?.clips[studio.member] ?? set?.clips.at(-1) ?? studio.document)?.name ?? "";
    refill(list, [set?.clips, studio.member], () => set?.clips.map(member) ?? []);
    add.offer(studio.usable);
    travel.set(set?.inPlace ? "still" : "root");
    rate.offer([...new Set([24, 30, 60, set?.fps ?? 30])].map((fps) => [String(fps), String(fps)]));
    rate.set(String(set?.fps));
  };
  return playerPanel(app, {
    views: [view],
    sections: [opening, ...sections],
    footer: new Timeline(player).element,
    showsSets: true,
    show,
  });
}
