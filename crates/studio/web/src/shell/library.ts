import {
  Bone,
  Check,
  CircleAlert,
  Clapperboard,
  Gamepad2,
  FolderOpen,
  LoaderCircle,
  PersonStanding,
  Plus,
  Undo2,
  UserRound,
  Video,
  Waypoints,
  X,
  type IconNode,
} from "lucide";
import type { CharacterInfo, DocumentInfo } from "../api";
import type { App } from "../panel";
import { editsOf } from "../state/edits";
import { button, entryContent, hint, iconButton } from "../ui/controls";
import { bareButton, fill, h, icon, type Child } from "../ui/dom";
import { count } from "../ui/words";
import { offerDrag } from "./dragging";

/** What each kind of take is called, and its icon. */
const KINDS = {
  file: ["Clip", Bone],
  points: ["Points", Waypoints],
  example: ["Example", Waypoints],
  recording: ["Recording", Video],
  shot: ["Shot", Clapperboard],
  set: ["Set", Gamepad2],
} as const;

interface Entry {
  key: string;
  shape: IconNode;
  name: string;
  detail: string;
  current: boolean;
  choose: () => void;
}

function entry({ key, shape, name, detail, current, choose }: Entry, ...end: Child[]): HTMLElement {
  const attributes = { class: "entry", "data-key": key, title: name, "aria-current": current && "true" };
  return h("li", {}, bareButton(attributes, choose, ...entryContent(shape, name, detail)), ...end);
}

/** The lists of takes and characters, on the left. */
export function library(app: App): HTMLElement {
  const { studio, files } = app;
  const takes = h("ul", { "aria-label": "Takes" });
  const characters = h("ul", { "aria-label": "Characters" });

  const closedTakes = h("ul", { "aria-label": "Closed" });
  const closedGroup = h("details", {}, h("summary", {}, "Closed takes"), closedTakes);

  const closedEntry = (take: DocumentInfo) => {
    const choose = () => void studio.reopen(take).catch(studio.fail);
    return entry({ key: take.id, shape: Undo2, name: take.name, detail: "Open again", current: false, choose });
  };

  const takeEntry = (take: DocumentInfo) => {
    const { id, name, origin, points, seconds } = take;
    const [what, shape] = KINDS[origin === "file" && points ? "points" : origin];
    const [fails, edits] = [studio.failing.has(id), editsOf(take.steps, take)];
    const clips = (edits.sequence ?? edits.set?.clips)?.length;
    const choose = () => {
      studio.open(studio.documents.find((latest) => latest.id === id) ?? null);
      if (["#capture", "#puppet"].includes(location.hash)) app.showTab(origin === "shot" ? "shot" : "edit");
    };
    const close = iconButton(X, `Close ${name}`, () => studio.close(take));
    const detail = fails ? "A step fails" : `${what} · ${clips ? count(clips, "clip") : `${seconds.toFixed(1)} s`}`;
    const current = id === studio.document?.id;
    const element = entry({ key: id, shape: fails ? CircleAlert : shape, name, detail, current, choose }, close);
    element.classList.toggle("failing", fails);
    if (origin !== "set") offerDrag(element, take.clip);
    return element;
  };

  const characterEntry = (character: CharacterInfo | null) => {
    const id = character?.id ?? null;
    const current = id === (studio.edits?.character ?? null);
    const own = { shape: PersonStanding, name: "Default", detail: "Own skin or mannequin" };
    const look = character && {
      shape: UserRound,
      name: character.name,
      detail: character.humanoid ? (character.vrm ? "VRM avatar" : "Humanoid") : "Not a humanoid",
    };
    const choose = () => files.wear(id);
    const close = character && iconButton(X, `Remove ${character.name}`, () => studio.closeCharacter(character.id));
    return entry({ ...(look ?? own), key: `character-${id ?? ""}`, current, choose }, close, current && icon(Check));
  };

  let shown = "";
  studio.changed.listen(() => {
    const { session, document, edits } = studio;
    const lists = [
      session?.documents.map(({ id, name, closed, uses }) => [id, name, closed, uses]),
      session?.characters,
      [...studio.failing],
    ];
    const state = JSON.stringify([lists, document?.id, edits?.character, files.reading.size]);
    if (!session || state === shown) return;
    shown = state;
    const reading = [...files.reading].map(({ name }) =>
      h("li", {}, h("div", "entry reading", ...entryContent(LoaderCircle, name, "Reading…"))),
    );
    fill(takes, ...studio.documents.map(takeEntry), ...reading);
    fill(closedTakes, ...session.documents.filter(({ closed }) => closed).map(closedEntry));
    closedGroup.hidden = closedTakes.childElementCount === 0;
    fill(characters, ...[null, ...session.characters].map(characterEntry));
    takes.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  });

  const addCharacter = iconButton(Plus, "Add a character", () => files.chooseCharacter());
  return h(
    "nav",
    { class: "library", "aria-label": "Takes and characters" },
    h(
      "div",
      "lists",
      h("header", {}, h("h2", {}, "Takes")),
      takes,
      closedGroup,
      h("header", {}, h("h2", {}, "Characters"), addCharacter),
      characters,
    ),
    h(
      "footer",
      {},
      button("Open files", () => files.choose(), { icon: FolderOpen, shortcut: "Ctrl+O" }),
      hint("Or drop motion, an avatar or a video anywhere."),
    ),
  );
}
