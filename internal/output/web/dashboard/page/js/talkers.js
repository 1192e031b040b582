// Draws the talker on the plan with their uncertainty and trail, and those who spoke lately where they were.

/** @import { Plan } from "./plan.js" */
/** @import { Frame, Pair, State } from "./types.js" */
import { find, list, say, set, svg } from "./dom.js";
import { along } from "./scale.js";
import { speakerClass, speakerName } from "./words.js";

/** How long a trail is, and how long someone stays on the plan after their last word. */
const [TRAIL_MS, MEMORY_MS] = [8000, 60_000];
/** A longer step between frames, in metres, is a jump and is not drawn as a path. */
const LONGEST_STEP = 0.4;
/** Two people cannot be closer than this, in metres, so the earlier has left. */
const SEAT = 0.3;
/** How many of someone's last frames may be the next speaker's first words, under the wrong id. */
const DOUBTFUL_FRAMES = 10;
/** The width of the beam that stands for a bearing, in degrees. */
const BEAM = 8;

/**
 * @typedef {object} Talker
 * @property {string} id
 * @property {Frame[]} frames their latest, of which the last is drawn
 * @property {number} heard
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
    if (!frame) this.#talkers.clear();
    for (const talker of this.#talkers.values()) {
      talker.speaking = false;
      talker.trail = talker.trail.filter(({ time }) => now - time < TRAIL_MS);
      if (!talker.id || now - talker.heard > MEMORY_MS) this.#talkers.delete(talker.id);
    }
    if (frame?.speaking && (frame.x !== undefined || frame.azimuth !== undefined)) this.#hear(frame, now);
    this.#draw([...this.#talkers.values()]);
  }

  /**
   * @param {Frame} frame
   * @param {number} now
   */
  #hear(frame, now) {
    const id = frame.speaker ?? "";
    const { trail = [], frames = [] } = this.#talkers.get(id) ?? {};
    if (frame.x !== undefined && frame.y !== undefined) {
      trail.push({ at: [frame.x, frame.y], time: now });
      this.#plan.include([frame.x, frame.y]);
    }
    this.#talkers.delete(id); // The latest goes on top.
    for (const other of this.#talkers.values()) {
      other.frames.length = 1;
      if (samePlace(other.frames[0], frame)) this.#talkers.delete(other.id);
    }
    this.#talkers.set(id, {
      id,
      frames: [...frames.slice(-DOUBTFUL_FRAMES), frame],
      heard: now,
      speaking: true,
      trail,
    });
  }

  /** @returns {[Element, (talker: Talker) => void]} */
  #create() {
    const [trail, beam] = [svg("path", { class: "trail" }), svg("path", { class: "doubt" })];
    const [doubt, label] = [svg("circle", { class: "doubt" }), svg("text", { y: 22 })];
    const marker = svg("g", { class: "marker" }, doubt, svg("circle", { class: "dot", r: 5.5 }), label);
    const group = svg("g", {}, trail, beam, marker);
    return [
      group,
      ({ id, frames, speaking, trail: steps }) => {
        const { x, y, sigma = 0, azimuth = 0 } = frames[frames.length - 1];
        const scale = this.#plan.scale;
        if (!scale) return;
        const located = x !== undefined && y !== undefined;
        const pixel = scale.pixel(located ? [x, y] : along(scale.centroid, azimuth, scale.reach));
        set(group, { class: `talker ${speakerClass(id)} ${speaking ? "speaking" : ""}` });
        set(trail, { d: stretches(steps).reduce((path, points) => path + scale.line(points), "") });
        set(beam, { d: located || !speaking ? "" : scale.wedge([azimuth - BEAM / 2, azimuth + BEAM / 2]) });
        set(doubt, { r: speaking ? 2 * sigma * scale.perMetre : 0 });
        set(marker, { transform: `translate(${pixel})` });
        say(label, speakerName(id));
      },
    ];
  }
}

/**
 * @param {Frame} a
 * @param {Frame} b
 */
function samePlace(a, b) {
  if (a.x !== undefined && b.x !== undefined) return Math.hypot(a.x - b.x, Number(a.y) - Number(b.y)) < SEAT;
  return Math.abs(((Number(a.azimuth) - Number(b.azimuth) + 540) % 360) - 180) < BEAM;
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
