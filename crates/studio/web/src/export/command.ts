import { Copy, Download, FileText } from "lucide";
import type { Script } from "../api";
import { button, hint, relabel, row } from "../ui/controls";
import { download, h } from "../ui/dom";
import { showDialog } from "../ui/messages";

/** Shows the commands that repeat an edit, with the files that they read. */
export function showCommands({ commands, keys, shell, inputs }: Script, stem: string): void {
  const save = (name: string, text: string) => download(name, new Blob([text], { type: "text/plain" }));
  const copy = button(
    "Copy",
    async () => {
      await navigator.clipboard.writeText(commands.join("\n"));
      relabel(copy, "Copied", Copy);
    },
    { icon: Copy },
  );
  const links = inputs.flatMap(({ name, url }, index) => [
    index > 0 && ", ",
    h("a", { href: url, download: name }, name),
  ]);
  showDialog(
    "The commands for this edit",
    hint("They repeat the edit without the studio."),
    h("pre", { tabindex: 0, "aria-label": "Commands" }, ...commands.map((line) => h("span", {}, `${line}\n`))),
    keys !== null && h("details", {}, h("summary", {}, "keys.toml"), h("pre", { tabindex: 0 }, keys)),
    links.length > 0 && hint("Run them in a folder that holds ", ...links, "."),
    row(
      copy,
      keys !== null && button("Save keys.toml", () => save("keys.toml", keys), { icon: FileText }),
      button("Save as a script", () => save(`${stem}.sh`, shell), { icon: Download, kind: "primary" }),
    ),
  ).classList.add("wide");
}
