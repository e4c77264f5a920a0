/** Making, opening and renaming projects. */

import { ChevronDown, FilePlus, FileText, Pencil } from "lucide";
import { projects, switchProject } from "../api";
import type { Studio } from "../state/studio";
import { button, entryContent, hint, relabel, row } from "../ui/controls";
import { bareButton, h } from "../ui/dom";
import { messageOf, showDialog } from "../ui/messages";

function nameOf({ session }: Studio): string {
  return session?.project.replace(/^.*[/\\]|\.toml$/gi, "") ?? "Project";
}

async function showProjects(studio: Studio): Promise<void> {
  const others = await projects();
  const refusal = h("p", { class: "refusal", role: "alert", hidden: true });
  const go = async (request: Parameters<typeof switchProject>[0]) => {
    try {
      await studio.refresh();
      if (studio.project.unsaved) throw new Error("The last edit is not saved yet.");
      await switchProject(request);
      sessionStorage.clear();
      location.reload();
    } catch (error) {
      Object.assign(refusal, { hidden: false, textContent: messageOf(error) });
    }
  };
  const named = (label: string, value: string, press: HTMLButtonElement) => {
    const input = h("input", { type: "text", value, "aria-label": label, placeholder: label });
    input.onkeydown = ({ key }) => key === "Enter" && press.click();
    return { input, element: row(input, press) };
  };
  const rename = named(
    "This project's name",
    nameOf(studio),
    button("Rename", (): Promise<void> => go({ rename: rename.input.value }), { icon: Pencil }),
  );
  const fresh = named(
    "A new project's name",
    "",
    button("New project", (): Promise<void> => go({ new: fresh.input.value }), { icon: FilePlus }),
  );
  const items = others.map(({ path, name, folder }) =>
    h(
      "li",
      {},
      bareButton({ class: "entry" }, () => go({ open: path }), ...entryContent(FileText, name, folder)),
    ),
  );
  const list =
    items.length > 0 ? h("ul", { "aria-label": "Other projects" }, ...items) : hint("There is no other project yet.");
  const saved = hint("Every change is saved in ", h("code", {}, studio.session?.project));
  showDialog(
    "Projects",
    saved,
    rename.element,
    fresh.element,
    refusal,
    h("h2", {}, "Recent, and in this folder"),
    list,
  ).classList.add("narrow", "projects");
}

/** Shows the project's name, and leads to the others. */
export function projectButton(studio: Studio): HTMLElement {
  const element = button("Project", () => showProjects(studio), { kind: "quiet" });
  element.title = "Projects: new, open and rename";
  studio.changed.listen(() => {
    if (element.textContent !== nameOf(studio)) relabel(element, nameOf(studio), ChevronDown);
  });
  return element;
}
