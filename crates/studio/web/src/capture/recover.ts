import type { Studio } from "../state/studio";
import { messageOf, showMessage } from "../ui/messages";
import { Link } from "./link";

/** Makes a take of each recording that a reload or a closed tab cut short. */
export function recoverRecordings(studio: Studio): void {
  Link.recover((outcome) => {
    outcome
      .then(
        ({ clip, name }) => {
          showMessage(`The page closed during a recording, which was saved as ${name}.`, "warning");
          return studio.refresh(clip);
        },
        (error: unknown) => {
          showMessage(`The page closed during a recording. ${messageOf(error)}`, "warning");
          return studio.refresh();
        },
      )
      .catch(studio.fail);
  });
}
