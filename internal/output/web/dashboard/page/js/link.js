// Follows the daemon's event stream while the page can be seen, and finds it again when it is lost.

/** @import { Room, State } from "./types.js" */
import { address } from "./api.js";

/** The daemon sends at least once a second, so this much silence means that it or the network hangs. */
const SILENCE_MS = 5000;
const RETRY_MS = 1000;

/**
 * @param {object} on
 * @param {(room: Room) => void} on.room each time the stream opens
 * @param {(state: State) => void} on.state
 * @param {() => void} on.lost at each failure
 * @param {() => void} on.paused when the page is hidden
 */
export function follow(on) {
  /** @type {EventSource | undefined} */
  let source;
  let timer = 0;

  /** @param {() => void} action @param {number} delay */
  function schedule(action, delay) {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  }

  function lose() {
    source?.close();
    schedule(open, RETRY_MS);
    on.lost();
  }

  function open() {
    source?.close();
    clearTimeout(timer);
    if (document.hidden) {
      on.paused();
      return;
    }
    schedule(lose, SILENCE_MS);
    source = new EventSource(address("stream"));
    source.addEventListener("error", lose);
    source.addEventListener("room", (event) => on.room(JSON.parse(event.data)));
    source.addEventListener("state", (event) => {
      schedule(lose, SILENCE_MS);
      on.state(JSON.parse(event.data));
    });
  }

  document.addEventListener("visibilitychange", open);
  open();
}
