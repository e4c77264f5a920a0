import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/timeline.css";
import "./styles/panels.css";
import { capturePanel } from "./capture/panel";
import { recoverRecordings } from "./capture/recover";
import { editPanel } from "./edit/panel";
import { exportPanel } from "./export/panel";
import { puppetPanel } from "./puppet/panel";
import { repairPanel } from "./repair/panel";
import { Shell } from "./shell/shell";
import { Player } from "./state/player";

const shell = new Shell();
const player = new Player(shell);
shell.start({
  capture: capturePanel,
  repair: () => repairPanel(shell, player, shell.files),
  edit: () => editPanel(shell, player),
  puppet: puppetPanel,
  export: () => exportPanel(shell, player),
});
recoverRecordings(shell);
