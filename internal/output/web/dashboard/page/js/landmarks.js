// Pairs points of the picture with points of the room. The daemon fits the camera, and projects its grid.

/** @import { Picture } from "./picture.js" */
/** @import { Plan } from "./plan.js" */
/** @import { Landmark, Pair, State, Trial } from "./types.js" */
import { find, html, list, say } from "./dom.js";
import { Excerpt } from "./excerpt.js";
import { floorOf, Pad, PICTURE } from "./pad.js";

const LEAST = 4;
const ADVICE =
  "Put this under camera: in the room file, in place of its landmarks or its position, look_at and fov, " +
  "and restart the daemon. This page changes nothing.";

/** @param {Landmark} landmark whose position has NaN for what is not yet given */
const isPlaced = ({ position }) => position.every(Number.isFinite);

/** @param {number} widths of the picture */
const percent = (widths) => `${(100 * widths).toFixed(1)}%`;

export class LandmarkEditor {
  #picture;
  #picturePad;
  #floorPad;
  #active = false;
  #seeing = false;
  /** @type {Landmark[]} */
  #landmarks = [];
  /** @type {Trial} */
  #trial = {};
  #showRows = list(
    find("landmark-rows", HTMLElement),
    (/** @type {Landmark} */ _, index) => index,
    (_, index) => this.#createRow(index),
  );
  #excerpt = new Excerpt(find("landmark-excerpt", HTMLElement), "try/landmarks", ADVICE, (trial) => {
    this.#trial = trial;
    this.activate(this.#active);
  });

  /**
   * @param {Plan} plan
   * @param {Picture} picture
   */
  constructor(plan, picture) {
    this.#picture = picture;
    const remove = (/** @type {number} */ index) => this.#edit(this.#landmarks.toSpliced(index, 1));
    this.#picturePad = new Pad(find("picture-pad", HTMLElement), PICTURE, {
      add: (image) => this.#edit([...this.#landmarks, { position: [Number.NaN, Number.NaN, 0], image }]),
      move: (index, image) => this.#change(index, { image }),
      remove,
    });
    this.#floorPad = new Pad(find("floor-pad", HTMLElement), floorOf(plan), {
      add: (point) => this.#locate(this.#waiting(), point),
      move: (index, point) => this.#locate(index, point),
      remove,
    });
    plan.addEventListener("layout", () => this.#draw());
  }

  /** Has the draft judged again, by a daemon that may have restarted. */
  enter() {
    this.#edit(this.#landmarks);
  }

  /** @param {boolean} active says that the editor is on the screen */
  activate(active) {
    this.#active = active;
    this.#picture.preview(active ? this.#trial : undefined);
    this.#draw();
  }

  /** @param {State} [state] */
  show(state) {
    if (this.#seeing === Boolean(state?.aspect)) return;
    this.#seeing = !this.#seeing;
    this.#draw();
  }

  /** Returns the index of the first landmark that has no position, or -1. */
  #waiting() {
    return this.#landmarks.findIndex((landmark) => !isPlaced(landmark));
  }

  /** @param {number} index @param {Pair} point */
  #locate(index, point) {
    if (index >= 0) this.#change(index, { position: [...point, this.#landmarks[index].position[2] || 0] });
  }

  /** @param {number} index @param {Partial<Landmark>} change */
  #change(index, change) {
    this.#edit(this.#landmarks.with(index, { ...this.#landmarks[index], ...change }));
  }

  /** @param {Landmark[]} landmarks */
  #edit(landmarks) {
    this.#landmarks = landmarks;
    this.#excerpt.submit(landmarks.length >= LEAST && this.#waiting() < 0 ? landmarks : undefined);
    this.#draw();
  }

  #draw() {
    const landmarks = this.#landmarks;
    this.#picturePad.show(landmarks.map(({ image }) => image));
    this.#floorPad.show(landmarks.map((mark) => (isPlaced(mark) ? [mark.position[0], mark.position[1]] : undefined)));
    this.#showRows(landmarks);
    find("landmark-table", HTMLElement).hidden = !landmarks.length;
    say(find("landmark-help", HTMLElement), this.#help());
    say(find("landmark-fit", HTMLElement), describeFit(this.#trial));
  }

  #help() {
    const lacking = LEAST - this.#landmarks.length;
    if (!this.#seeing) return "Landmarks are marked in the picture, and there is none now.";
    if (this.#waiting() >= 0)
      return `Now click mark ${this.#waiting() + 1} on the plan, or type its position. Give its height if it is off the floor.`;
    if (lacking > 0) return `Click a point of the floor in the picture whose place you know. ${lacking} more needed.`;
    return "The grid should lie flat on the floor. Drag marks, or add more, until it does.";
  }

  /**
   * @param {number} index
   * @returns {[Element, (landmark: Landmark) => void]}
   */
  #createRow(index) {
    const inputs = ["x", "y", "Height"].map((axis) =>
      html("input", { type: "number", step: "any", "aria-label": `${axis} of mark ${index + 1}` }),
    );
    const miss = html("td");
    const remove = html("button", { type: "button", "aria-label": `Remove mark ${index + 1}` }, "×");
    const cells = [...inputs.map((input) => html("td", {}, input)), miss, html("td", {}, remove)];
    const row = html("tr", {}, html("th", { scope: "row" }, String(index + 1)), ...cells);
    row.addEventListener("input", () => this.#change(index, { position: inputs.map((input) => input.valueAsNumber) }));
    remove.addEventListener("click", () => this.#edit(this.#landmarks.toSpliced(index, 1)));
    return [
      row,
      ({ position }) => {
        inputs.forEach((input, axis) => {
          if (!Object.is(input.valueAsNumber, position[axis])) input.valueAsNumber = position[axis];
        });
        const missed = this.#trial.misses?.[index];
        say(miss, missed === undefined ? "–" : percent(missed));
      },
    ];
  }
}

/** @param {Trial} trial */
function describeFit({ camera, residual = 0 }) {
  if (!camera) return "";
  const [x, y, z] = camera.position;
  return (
    `These put the camera at ${x}, ${y}, ${z} m up, with a ${Math.round(camera.fov)}° view. ` +
    `The marks miss by ${percent(residual)} of the picture's width.`
  );
}
