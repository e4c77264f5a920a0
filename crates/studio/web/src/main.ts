import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/timeline.css";
import "./styles/panels.css";
import "./styles/shot.css";
import { Bandage, Clapperboard, Download, Gamepad2, Hand, SlidersHorizontal, Video } from "lucide";
import { CapturePanel } from "./capture/panel";
import { recoverRecordings } from "./capture/recover";
import { editPanel } from "./edit/panel";
import { exportPanel } from "./export/panel";
import { PuppetPanel } from "./puppet/panel";
import { repairPanel } from "./repair/panel";
import { setPanel } from "./set/panel";
import { Shell } from "./shell/shell";
import { shotPanel } from "./shot/panel";

const { studio } = new Shell([
  { name: "capture", label: "Capture", shape: Video, make: (app) => new CapturePanel(app) },
  { name: "repair", label: "Repair", shape: Bandage, make: repairPanel },
  { name: "edit", label: "Edit", shape: SlidersHorizontal, make: editPanel },
  { name: "shot", label: "Shot", shape: Clapperboard, make: shotPanel },
  { name: "set", label: "Set", shape: Gamepad2, make: setPanel },
  { name: "puppet", label: "Puppet", shape: Hand, make: (app) => new PuppetPanel(app) },
  { name: "export", label: "Export", shape: Download, make: exportPanel },
]);
recoverRecordings(studio);
