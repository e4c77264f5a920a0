import {
  Bone,
  Check,
  FolderOpen,
  LoaderCircle,
  PersonStanding,
  Plus,
  UserRound,
  Video,
  Waypoints,
  X,
  type IconNode,
} from "lucide";
import type { CharacterInfo, DocumentInfo } from "../api";
import type { App } from "../panel";
import { button, hint } from "../ui/controls";
import { fill, h, icon, type Child } from "../ui/dom";
import type { Files } from "./files";

interface Entry {
  key: string;
  shape: IconNode;
  name: string;
  detail: string;
  current: boolean;
  disabled?: boolean;
  choose: () => void;
}

function entry({ key, shape, name, detail, current, disabled, choose }: Entry, ...end: Child[]): HTMLElement {
  const attributes = {
    type: "button",
    class: "entry",
    "data-key": key,
    title: name,
    disabled,
    "aria-current": current && "true",
  };
  const element = h("button", attributes, icon(shape), h("span", "text", h("b", {}, name), h("small", {}, detail)));
  element.onclick = choose;
  return h("li", {}, element, ...end);
}

/** The lists of takes and characters, on the left. */
export function library(app: App, files: Files): HTMLElement {
  const { studio } = app;
  const takes = h("ul", { "aria-label": "Takes" });
  const characters = h("ul", { "aria-label": "Characters" });

  const takeEntry = ({ id, name, origin, kind, seconds }: DocumentInfo) => {
    const what =
      origin === "file"
        ? { take: "Points", clip: "Clip" }[kind]
        : { example: "Example", recording: "Recording" }[origin];
    const shape = origin === "recording" ? Video : { take: Waypoints, clip: Bone }[kind];
    const choose = () => {
      studio.open(id);
      if (["#capture", "#puppet"].includes(location.hash)) app.showTab("edit");
    };
    const close = button(`Close ${name}`, () => studio.close(id), { icon: X, kind: "icon" });
    return entry(
      {
        key: id,
        shape,
        name,
        detail: `${what} · ${seconds.toFixed(1)} s`,
        current: id === studio.document?.id,
        choose,
      },
      close,
    );
  };

  const characterEntry = (character: CharacterInfo | null) => {
    const id = character?.id ?? null;
    const current = id === (studio.recipe?.character ?? null);
    const own = { shape: PersonStanding, name: "Default", detail: "Own skin or mannequin" };
    const look = character && {
      shape: UserRound,
      name: character.name,
      detail: character.humanoid ? (character.vrm ? "VRM avatar" : "Humanoid") : "Not a humanoid",
      disabled: !character.humanoid || !studio.document?.humanoid,
    };
    const choose = () => studio.edit((recipe) => (recipe.character = id));
    const close =
      character &&
      button(`Remove ${character.name}`, () => studio.closeCharacter(character.id), { icon: X, kind: "icon" });
    return entry({ ...(look ?? own), key: `character-${id ?? ""}`, current, choose }, close, current && icon(Check));
  };

  let shown = "";
  studio.changed.listen(() => {
    const { session, document, recipe } = studio;
    const lists = [session?.documents, session?.characters].map((list) => list?.map(({ id, name }) => id + name));
    const state = JSON.stringify([lists, document?.id, recipe?.character, files.reading.size]);
    if (!session || state === shown) return;
    shown = state;
    const reading = [...files.reading].map(({ name }) =>
      h(
        "li",
        {},
        h("div", "entry reading", icon(LoaderCircle), h("span", "text", h("b", {}, name), h("small", {}, "Reading…"))),
      ),
    );
    fill(takes, ...session.documents.map(takeEntry), ...reading);
    fill(characters, ...[null, ...session.characters].map(characterEntry));
    takes.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  });

  const addCharacter = button("Add a character", () => files.chooseCharacter(), {
    icon: Plus,
    kind: "icon",
  });
  return h(
    "nav",
    { class: "library", "aria-label": "Takes and characters" },
    h(
      "div",
      "lists",
      h("header", {}, h("h2", {}, "Takes")),
      takes,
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
