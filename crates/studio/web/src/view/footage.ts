import { API } from "../api";
import type { Player } from "../state/player";
import type { Studio } from "../state/studio";
import { clamp, h } from "../ui/dom";

/** Seconds. A playing video that is further than this from the playhead jumps to it. A nearer one speeds up or slows. */
const FAR = 0.3;
/** How much of its speed it gains for each second that it is behind. */
const CATCH_UP_RATE = 2;
/** Seeks land this many seconds into a frame, so that rounding does not show the one before. */
const INTO_FRAME = 0.002;

/** The video that a take was made from, in step with the playhead, with the repaired skeleton drawn over it. */
export class Footage {
  readonly element: HTMLElement;
  private readonly video = Object.assign(h("video"), { muted: true, playsInline: true, preload: "auto" });
  private readonly drawing = h("canvas");
  private readonly notice = h("p", { class: "overlay", hidden: true }, "This browser cannot play the video.");
  private shown: string | null = null;

  constructor(
    private readonly studio: Studio,
    private readonly player: Player,
  ) {
    const layers = [this.video, this.drawing, h("span", "caption", "Video"), this.notice];
    this.element = h("div", { class: "view footage", role: "group", "aria-label": "Video", hidden: true }, ...layers);
    this.video.onerror = () => (this.notice.hidden = false);
    this.video.onloadeddata = this.video.onseeked = () => this.follow();
    for (const signal of [studio.changed, player.changed, player.moved]) signal.listen(() => this.follow());
  }

  pause(): void {
    this.video.pause();
  }

  private follow(): void {
    const { video, player } = this;
    if (!this.element.isConnected) return;
    const id = this.studio.document?.video ? this.studio.document.id : null;
    this.element.hidden = id === null;
    if (id !== this.shown) {
      [this.shown, this.notice.hidden] = [id, true];
      if (id === null) video.removeAttribute("src");
      else video.src = `${API}/takes/${id}/video`;
      video.load();
    }
    if (video.readyState < HTMLMediaElement.HAVE_CURRENT_DATA || video.seeking || !player.result) return;
    const behind = Math.min(player.sourceTime + INTO_FRAME, video.duration) - video.currentTime;
    if (Math.abs(behind) > (player.playing ? FAR : INTO_FRAME)) video.currentTime += behind;
    else if (player.playing) video.playbackRate = clamp(this.pace() * (1 + CATCH_UP_RATE * behind), 0.07, 16);
    if (!player.playing) video.pause();
    // A browser that refuses to play still shows each frame that is sought.
    else if (video.paused && !video.ended) video.play().catch(() => null);
    this.draw();
  }

  /** The video's seconds for each of the playhead's, which edits may have retimed. */
  private pace(): number {
    const { result, frame, lastFrame, speed } = this.player;
    const at = Math.min(Math.floor(frame), lastFrame - 1);
    const [from = 0, to = 0] = result?.sourceTimes.subarray(at, at + 2) ?? [];
    return (speed * (to - from)) / (result?.frameTime ?? 1);
  }

  private draw(): void {
    const { video, drawing } = this;
    const [{ inspection }, context] = [this.studio, drawing.getContext("2d")];
    const [width, height] = [video.videoWidth, video.videoHeight];
    if (drawing.width !== width || drawing.height !== height) Object.assign(drawing, { width, height });
    context?.reset();
    if (!context || !inspection?.pictured.length) return;
    const { joints, pictured, frames, frameTime } = inspection;
    const first = Math.min(Math.round(video.currentTime / frameTime), frames - 1) * joints.length;
    const place = (joint: number) => {
      const [u = NaN, v = NaN] = pictured.subarray(2 * (first + joint));
      return [u * width, v * height] as const;
    };
    joints.forEach(({ parent }, joint) => {
      context.moveTo(...place(joint));
      context.lineTo(...place(parent ?? joint));
    });
    const unit = Math.max(width, height) / 400;
    Object.assign(context, { strokeStyle: "rgb(0 0 0 / 45%)", lineWidth: 2.5 * unit, lineCap: "round" }).stroke();
    Object.assign(context, { strokeStyle: "white", lineWidth: unit }).stroke();
  }
}
