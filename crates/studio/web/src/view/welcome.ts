import { Film, FolderOpen, Video, type IconNode } from "lucide";
import type { App } from "../panel";
import { ANY_VIDEO } from "../shell/files";
import { button, hint } from "../ui/controls";
import { bareButton, h, icon } from "../ui/dom";

/** What the page shows with nothing open: the three ways in. */
export function welcome(app: App): HTMLElement {
  const way = (shape: IconNode, title: string, text: string, go: () => unknown) =>
    bareButton({ class: "way" }, go, icon(shape), h("b", {}, title), h("small", {}, text));
  const film = () => {
    app.showTab("capture");
    app.panel?.start?.();
  };
  const ways = [
    way(Film, "Choose a video", "One person, from head to foot. A phone's will do.", () => app.files.choose(ANY_VIDEO)),
    way(Video, "Use the camera", "Stand back and record. No picture leaves this computer.", film),
    way(FolderOpen, "Open a file", "BVH, FBX, glTF, VRM, C3D, or a tracker's table.", () => app.files.choose()),
  ];
  const example = button("Try an example", () => app.files.openExample(), { kind: "quiet" });
  return h(
    "div",
    "welcome",
    h("h3", {}, "Where does your motion come from?"),
    h("div", "ways", ...ways),
    hint("You can also drop any of these on the page."),
    example,
  );
}
