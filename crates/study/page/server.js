// The calls to the study's server. Each is safe to repeat, so each is repeated until it gets through.

/**
 * @typedef {{look: "points" | "mannequin", introduction: string, view: number, trials: number, actions: string[],
 *   simulated: boolean}} Settings
 * @typedef {{label: string, answered: number, ticket: string | null, code: string | null}} Progress
 * @typedef {{study: Settings, progress: Progress | null}} State
 */

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 3000;
/** Long enough for a stimulus over a slow line. */
const TIMEOUT_MS = 60_000;

/** The trial was answered in another tab, or the browser is now another participant's. */
export class OutOfStep extends Error {}

/**
 * @param {string} route
 * @param {object | null} body Posted as JSON.
 * @param {(text: string) => void} notify Told of a lost connection, and given "" when it is back.
 * @returns {Promise<ArrayBuffer>}
 */
export async function call(route, body, notify) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const reply = await fetch(`api/${route}`, { ...post, signal: AbortSignal.timeout(TIMEOUT_MS) })
      .then(async (response) => ({ status: response.status, bytes: await response.arrayBuffer() }))
      .catch(() => null);
    if (reply && reply.status < 500) {
      notify("");
      if (reply.status === 200) return reply.bytes;
      throw reply.status === 409 ? new OutOfStep() : new Error(new TextDecoder().decode(reply.bytes));
    }
    notify("The study cannot be reached. Keep this page open: it will carry on by itself, and nothing is lost.");
    await new Promise((resume) => setTimeout(resume, pause));
  }
}
