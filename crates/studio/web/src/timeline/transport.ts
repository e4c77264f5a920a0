import { ChevronLeft, ChevronRight, Pause, Play, Repeat, SkipBack } from "lucide";
import type { Player } from "../state/player";
import { iconButton, relabel, select } from "../ui/controls";
import { h, type Child } from "../ui/dom";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2];
const LONG_STEP_FRAMES = 10;

export const PLAY_SHORTCUTS: [string, string][] = [
  ["Space", "Play or pause"],
  ["← →", "Step by a frame"],
  ["Shift ← →", "Step by ten frames"],
  ["Home End", "Go to the start or the end"],
  ["L", "Loop"],
  ["I O", "Trim from or to the playhead"],
];

function togglePlay(player: Player): void {
  if (player.playing) player.pause();
  else player.play();
}

function toggleLoop(player: Player): void {
  player.looping = !player.looping;
  player.changed.emit();
}

/** Returns whether the key was one of play. */
export function onPlayKey(player: Player, { key, shiftKey }: KeyboardEvent): boolean {
  const step = shiftKey ? LONG_STEP_FRAMES : 1;
  const frame = { ArrowLeft: player.frame - step, ArrowRight: player.frame + step, Home: 0, End: player.lastFrame }[
    key
  ];
  if (frame !== undefined) player.seekFrame(frame);
  else if (key === " ") togglePlay(player);
  else if (key.toLowerCase() === "l") toggleLoop(player);
  else return false;
  return true;
}

/** The row above the ruler, with `extra` at its right. */
export function transport(player: Player, extra: Child): HTMLElement {
  const play = iconButton(Play, "Play", () => togglePlay(player));
  play.classList.add("play");
  const loop = iconButton(Repeat, "Loop", () => toggleLoop(player), { shortcut: "L" });
  const speed = select(
    "Speed",
    SPEEDS.map((value) => [String(value), `${value}×`]),
    (value) => {
      player.speed = Number(value);
      player.changed.emit();
    },
  );
  const [time, rest] = [h("b"), h("span", "readout")];
  const element = h(
    "div",
    "transport",
    iconButton(SkipBack, "Go to the start", () => player.seekFrame(0), { shortcut: "Home" }),
    iconButton(ChevronLeft, "Previous frame", () => player.seekFrame(player.frame - 1), { shortcut: "←" }),
    play,
    iconButton(ChevronRight, "Next frame", () => player.seekFrame(player.frame + 1), { shortcut: "→" }),
    loop,
    speed.element,
    h("span", "clock", time, rest),
    extra,
  );
  const showTime = () => {
    time.textContent = player.time.toFixed(2);
    rest.textContent = ` / ${player.duration.toFixed(2)} s · frame ${Math.round(player.frame)}`;
  };
  const showState = () => {
    const label = player.playing ? "Pause" : "Play";
    // A click is lost if the icon under it is replaced.
    if (play.ariaLabel !== label) relabel(play, label, player.playing ? Pause : Play, "Space");
    play.disabled = player.lastFrame === 0;
    loop.ariaPressed = String(player.looping);
    speed.set(String(player.speed));
    showTime();
  };
  player.moved.listen(showTime);
  player.changed.listen(showState);
  showState();
  return element;
}
