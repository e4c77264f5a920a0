import type { App, Panel } from "../panel";
import { section } from "../ui/controls";
import { h } from "../ui/dom";

export function puppetPanel(app: App): Panel {
  return { stage: h("div", "views", app.viewport.view("Avatar").element), sidebar: h("div", {}, section("Puppet")) };
}
