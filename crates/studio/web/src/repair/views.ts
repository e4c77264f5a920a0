/** Other cameras' views of a take. */

import { X } from "lucide";
import type { DocumentInfo } from "../api";
import type { Studio } from "../state/studio";
import { adder, button, hint, iconButton, itemList, row, section, type Section } from "../ui/controls";
import { h, refill } from "../ui/dom";
import { showDialog } from "../ui/messages";
import { count } from "../ui/words";

/** A take's first source. */
const sourceOf = ({ uses }: DocumentInfo) => uses[0] ?? "";

/** The others become views of the first, and are closed. */
async function merge(studio: Studio, first: DocumentInfo, others: DocumentInfo[]): Promise<void> {
  await studio.refresh(first.clip);
  studio.edit(({ repair }) => Object.assign(repair, { on: true, views: [...repair.views, ...others.map(sourceOf)] }));
  for (const other of others) await studio.close(other);
}

/** For the takes of videos that were dropped together. */
export function offerToMerge(studio: Studio, takes: DocumentInfo[]): void {
  const [first, ...others] = takes.filter(({ video }) => video);
  if (!first || others.length === 0) return;
  const join = () => merge(studio, first, others).finally(() => dialog.close());
  const question = hint(
    `If these ${count(others.length + 1, "video")} show the same performance from different sides, together they give a more exact take.`,
  );
  const apart = button("Keep them apart", () => dialog.close());
  const dialog = showDialog(
    "One performance?",
    question,
    row(apart, button("Make one take", join, { kind: "primary" })),
  );
  dialog.classList.add("narrow");
}

export function viewsSection(studio: Studio): Section {
  const list = itemList("Other views");
  const add = adder("Add another camera's view", (clip) => {
    const others = studio.documents.filter((take) => take.clip === clip);
    if (studio.document) merge(studio, studio.document, others).catch(studio.fail);
  });
  const element = section("Cameras", list, add.element);
  const show = () => {
    const { document, edits, inspection } = studio;
    const views = edits?.repair.views ?? [];
    const others = studio.documents.filter(
      (take) => take.video && take !== document && !views.includes(sourceOf(take)),
    );
    element.hidden = !document?.video || views.length + others.length === 0;
    add.element.hidden = others.length === 0;
    add.offer(others.map(({ clip, name }) => [clip, name]));
    refill(list, [views, inspection?.views], () =>
      views.map((name, place) => {
        const remove = iconButton(X, `Take out ${name}`, () =>
          studio.edit(({ repair }) => repair.views.splice(place, 1)),
        );
        return h("li", {}, h("span", "item", h("b", {}, name), h("small", {}, inspection?.views[place + 1])), remove);
      }),
    );
  };
  return { element, show };
}
