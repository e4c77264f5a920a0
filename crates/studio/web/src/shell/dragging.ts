/** Dragging a take from the list into a shot or a set. */

const TYPE = "application/x-posewright-clip";

export function offerDrag(element: HTMLElement, clip: string): void {
  // Firefox does not start a parent's drag on a button.
  for (const handle of [element, ...element.querySelectorAll<HTMLElement>(".entry")]) handle.draggable = true;
  element.ondragstart = ({ dataTransfer }) => dataTransfer?.setData(TYPE, clip);
}

export function acceptDrop(element: HTMLElement, take: (clip: string, event: DragEvent) => void): void {
  element.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes(TYPE)) return;
    event.preventDefault();
    element.classList.add("drop-target");
  };
  element.ondragleave = () => element.classList.remove("drop-target");
  element.ondrop = (event) => {
    const clip = event.dataTransfer?.getData(TYPE);
    element.classList.remove("drop-target");
    if (clip) take(clip, event);
  };
}
