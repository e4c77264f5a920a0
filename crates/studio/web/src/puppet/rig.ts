import { Download } from "lucide";
import type { Note } from "../api";
import { button, hint, row } from "../ui/controls";
import { download, h } from "../ui/dom";
import { messageOf, showDialog } from "../ui/messages";

/** A dialog in which a puppet's rig is read, changed and saved. */
export class RigEditor {
  private readonly text = h("textarea", { class: "rig", spellcheck: "false", "aria-label": "Rig", wrap: "off" });
  private readonly refusal = h("p", { class: "refusal", role: "alert", hidden: true });
  private dialog: HTMLDialogElement | null = null;
  private rig = "";

  /** `apply` gets the new text, which is empty for the puppet's first rig. */
  constructor(private readonly apply: (rig: string) => void) {}

  open(name: string): void {
    this.text.value = this.rig;
    this.refusal.hidden = true;
    const save = () => download(`${name.replace(/\.[^.]*$/, "")}.toml`, new Blob([this.text.value]));
    const actions = row(
      button("Download", save, { icon: Download }),
      button("Start over", () => this.apply("")),
      button("Apply", () => this.apply(this.text.value), { kind: "primary" }),
    );
    const about = hint(
      "Each binding lets one feature of the hand drive some joints. The command line takes the same file.",
    );
    this.dialog = showDialog(`Rig of ${name}`, about, this.text, this.refusal, actions);
    this.text.setSelectionRange(0, 0);
    this.text.scrollTop = 0;
  }

  /** Takes the rig that is in use, and why the last one given is not. Says whether that reason is on show. */
  answer(rig: string, refusal: Note | null): boolean {
    this.rig = rig;
    this.refusal.textContent = refusal && messageOf(refusal.text);
    this.refusal.hidden = refusal === null;
    if (refusal === null) this.dialog?.close();
    else this.point(refusal.line ?? 0);
    return this.dialog?.open ?? false;
  }

  /** Selects a line, counted from one, and scrolls to it. */
  private point(line: number): void {
    const { text } = this;
    const lines = text.value.split("\n");
    const wrong = lines[line - 1];
    if (wrong === undefined) return;
    const end = lines.slice(0, line).join("\n").length;
    text.focus();
    text.setSelectionRange(end - wrong.length, end);
    text.scrollTop = (text.scrollHeight * line) / lines.length - text.clientHeight / 2;
  }
}
