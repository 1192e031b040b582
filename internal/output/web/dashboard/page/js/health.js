// Each microphone's level and fault, and how each part of the daemon is.

/** @import { State } from "./types.js" */
import { find, html, list, say, set } from "./dom.js";
import { capitalised, sentence } from "./words.js";

/** The bottom of a level meter, in dBFS. */
const FLOOR_DB = -80;
const PARTS = { audio: "Sound", video: "Camera", mqtt: "Broker", journal: "Journal", voices: "Voices" };

const showMeters = list(
  find("microphones", HTMLElement),
  (/** @type {State["microphones"][number]} */ microphone) => microphone.channel,
  ({ channel }) => {
    const fill = html("i");
    const range = { "aria-valuemin": FLOOR_DB, "aria-valuemax": 0 };
    const meter = html("div", { class: "meter", role: "meter", "aria-label": `Channel ${channel}`, ...range }, fill);
    const reading = html("output", { "aria-live": "off" });
    const row = html("li", {}, html("b", {}, String(channel)), meter, reading);
    return [
      row,
      ({ level, fault }) => {
        const shown = Math.round(Math.max(level ?? FLOOR_DB, FLOOR_DB));
        set(row, { "data-fault": fault ?? "" });
        set(meter, { "aria-valuenow": shown });
        fill.style.scale = `${Math.min(1 - shown / FLOOR_DB, 1)} 1`;
        say(reading, fault ?? (level === undefined ? "–" : level.toFixed(0).replace("-", "−")));
      },
    ];
  },
);

const showParts = list(
  find("health", HTMLElement),
  (/** @type {{name: string, state: string, reason?: string}} */ part) => part.name,
  ({ name }) => {
    const badge = html("span", { class: "badge" });
    const why = html("p", { class: "quiet small" });
    return [
      html("li", {}, html("span", {}, name), badge, why),
      ({ state, reason }) => {
        say(set(badge, { "data-state": state }), capitalised(state));
        say(why, reason ? sentence(reason) : "");
      },
    ];
  },
);

/** @type {State["microphones"]} */
let known = [];

/** @param {State} [state] */
export function showMicrophones(state) {
  known = state?.microphones ?? known.map(({ channel }) => ({ channel }));
  showMeters(known);
}

/** @param {State} [state] */
export function showHealth(state) {
  const parts = Object.entries(PARTS).filter(
    ([part]) => part !== "voices" || state?.status.voices?.state === "degraded",
  );
  showParts(parts.map(([part, name]) => ({ name, ...(state?.status[part] ?? { state: "unknown" }) })));
}
