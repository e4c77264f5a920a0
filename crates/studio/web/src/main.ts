import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import { capturePanel } from "./capture/panel";
import { puppetPanel } from "./puppet/panel";
import { Shell } from "./shell/shell";

const shell = new Shell();
shell.start({ capture: capturePanel, repair: capturePanel, edit: capturePanel, puppet: puppetPanel, export: capturePanel });
