// Draws everyone in the room on the plan, and those who talk with their uncertainty and trail.

/** @import { Plan } from "./plan.js" */
/** @import { Pair, State, Who } from "./types.js" */
import { find, list, say, set, svg } from "./dom.js";
import { along } from "./scale.js";
import { speakerClass, speakerName } from "./words.js";

const TRAIL_MS = 8000;
/** A longer step between frames, in metres, is a jump and is not drawn as a path. */
const LONGEST_STEP = 0.4;
/** The width of the beam that stands for a bearing, in degrees. */
const BEAM = 8;

/**
 * @typedef {object} Talker
 * @property {string} id
 * @property {Who} who
 * @property {boolean} speaking
 * @property {{at: Pair, time: number}[]} trail
 */

export class Talkers {
  /** @type {Map<string, Talker>} */
  #talkers = new Map();
  #plan;
  #draw = list(
    find("plan-talkers", SVGElement),
    (/** @type {Talker} */ talker) => talker.id,
    () => this.#create(),
  );

  /** @param {Plan} plan */
  constructor(plan) {
    this.#plan = plan;
    plan.addEventListener("layout", () => this.#draw([...this.#talkers.values()]));
  }

  /** @param {State} [state] */
  show(state) {
    const now = performance.now();
    const frame = state?.frame;
    const speaking = frame?.speaking ? [...(frame.others ?? []), frame] : [];
    const earlier = this.#talkers;
    this.#talkers = new Map();
    for (const [i, who] of [...(state?.people ?? []), ...speaking].entries()) {
      const { x, y, azimuth, speaker } = who;
      if (x === undefined && azimuth === undefined) continue;
      const id = speaker ?? `unknown ${i}`;
      const trail = (earlier.get(id)?.trail ?? []).filter(({ time }) => now - time < TRAIL_MS);
      if (x !== undefined && y !== undefined) {
        if (speaking.includes(who)) trail.push({ at: [x, y], time: now });
        this.#plan.include([x, y]);
      }
      this.#talkers.delete(id); // The dominant talker goes on top.
      this.#talkers.set(id, { id, who, speaking: speaking.includes(who), trail });
    }
    this.#draw([...this.#talkers.values()]);
  }

  /** @returns {[Element, (talker: Talker) => void]} */
  #create() {
    const [trail, beam] = [svg("path", { class: "trail" }), svg("path", { class: "doubt" })];
    const [doubt, label] = [svg("circle", { class: "doubt" }), svg("text", { y: 22 })];
    const marker = svg("g", { class: "marker" }, doubt, svg("circle", { class: "dot", r: 5.5 }), label);
    const group = svg("g", {}, trail, beam, marker);
    return [
      group,
      ({ who, speaking, trail: steps }) => {
        const { x, y, sigma = 0, azimuth = 0 } = who;
        const scale = this.#plan.scale;
        if (!scale) return;
        const located = x !== undefined && y !== undefined;
        const pixel = scale.pixel(located ? [x, y] : along(scale.centroid, azimuth, scale.reach));
        set(group, { class: `talker ${speakerClass(who.speaker)} ${speaking ? "speaking" : ""}` });
        set(trail, { d: stretches(steps).reduce((path, points) => path + scale.line(points), "") });
        set(beam, { d: located || !speaking ? "" : scale.wedge([azimuth - BEAM / 2, azimuth + BEAM / 2]) });
        set(doubt, { r: speaking ? 2 * sigma * scale.perMetre : 0 });
        set(marker, { transform: `translate(${pixel})` });
        say(label, speakerName(who));
      },
    ];
  }
}

/**
 * Splits a trail at its jumps.
 * @param {Talker["trail"]} steps
 */
function stretches(steps) {
  /** @type {Pair[][]} */
  const all = [];
  for (const { at } of steps) {
    const stretch = all.at(-1);
    const last = stretch?.at(-1);
    if (stretch && last && Math.hypot(at[0] - last[0], at[1] - last[1]) < LONGEST_STEP) stretch.push(at);
    else all.push([at]);
  }
  return all;
}
