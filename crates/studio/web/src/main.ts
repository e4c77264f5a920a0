import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/timeline.css";
import "./styles/panels.css";
import "./styles/shot.css";
import { CapturePanel } from "./capture/panel";
import { recoverRecordings } from "./capture/recover";
import { editPanel } from "./edit/panel";
import { exportPanel } from "./export/panel";
import { PuppetPanel } from "./puppet/panel";
import { repairPanel } from "./repair/panel";
import { setPanel } from "./set/panel";
import { Shell } from "./shell/shell";
import { shotPanel } from "./shot/panel";
import { Player } from "./state/player";

const shell = new Shell();
const player = new Player(shell);
shell.start({
  capture: () => new CapturePanel(shell),
  repair: () => repairPanel(shell, player),
  edit: () => editPanel(shell, player),
  shot: () => shotPanel(shell, player),
  set: () => setPanel(shell, player),
  puppet: () => new PuppetPanel(shell),
  export: () => exportPanel(shell, player),
});
recoverRecordings(shell);
