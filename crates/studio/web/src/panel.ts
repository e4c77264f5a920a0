/** What a tab gives the shell, and what it gets. */

import type { Files, Receiver } from "./shell/files";
import type { Player } from "./state/player";
import type { Studio } from "./state/studio";
import type { Viewport } from "./view/viewport";

export type TabName = "capture" | "repair" | "edit" | "shot" | "set" | "puppet" | "export";

export interface App {
  viewport: Viewport;
  studio: Studio;
  player: Player;
  files: Files;
  /** The one that is shown. */
  panel: Panel | null;
  showTab(tab: TabName): void;
}

/** Made when its tab is first shown, and kept. */
export interface Panel extends Receiver {
  /** The middle of the page. The classes `views` and `views four` lay views out in a row and in a square. */
  stage: HTMLElement;
  /** The controls on the right: `section`s. */
  sidebar: HTMLElement;
  /** What lies under the stage, such as the timeline. */
  footer?: HTMLElement;
  enter?(): void;
  leave?(): void;
  /** Gets keys that no control used. Returns whether it used this one. */
  onKey?(event: KeyboardEvent): boolean;
  /** Keys and what they do, for the help. */
  shortcuts?: [keys: string, action: string][];
  /** Turns on the camera. */
  start?(): void;
}
