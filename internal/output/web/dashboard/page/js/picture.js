// The camera's picture, with the talker's name and the floor grid over it. The heatmap and box come drawn in.

/** @import { Plan } from "./plan.js" */
/** @import { Camera, Pair, Room, State } from "./types.js" */
import { address, Question } from "./api.js";
import { find, place, say, set, svg } from "./dom.js";
import { sentence, speakerClass, speakerName } from "./words.js";

/** The least distance between two labels of the grid, as fractions of the picture. */
const LABEL_GAP = [0.15, 0.1];

export class Picture {
  #plan;
  #frame = find("picture", HTMLElement);
  #image = find("picture-image", HTMLImageElement);
  #gridShown = find("grid-shown", HTMLInputElement);
  /** @type {Room | undefined} */
  #room;
  #aspect = 0;
  /** Numbers each stream's address, or the browser would show an old one's last picture. */
  #streams = Date.now();
  /** @type {Camera | undefined} the one in the room file */
  #camera;
  /** @type {{camera?: Camera} | undefined} what is shown in its place */
  #draft;
  #question = new Question((/** @type {Camera} */ camera) => {
    this.#camera = camera;
    this.#drawCamera();
  });

  /** @param {Plan} plan */
  constructor(plan) {
    this.#plan = plan;
    this.#gridShown.addEventListener("change", () => this.#drawCamera());
    this.#image.addEventListener("error", () => this.#stop());
  }

  /** @param {Room} room */
  enter(room) {
    this.#room = room;
    this.#camera = undefined;
    document.body.classList.toggle("unseen", !(room.camera && room.picture));
    find("grid-choice", HTMLElement).hidden = !(room.calibrated && room.picture);
    this.#stop();
    this.#drawCamera();
    if (room.calibrated) this.#question.ask("camera");
  }

  /**
   * Shows the grid of a camera that is being calibrated or, with no draft, goes back to the room file's.
   * @param {{camera?: Camera}} [draft]
   */
  preview(draft) {
    this.#draft = draft;
    this.#drawCamera();
  }

  /** @param {State} [state] */
  show(state) {
    if (!state?.aspect) {
      this.#stop();
      say(find("picture-absent", HTMLElement), this.#whyAbsent(state));
      return;
    }
    if (state.aspect !== this.#aspect) {
      this.#aspect = state.aspect;
      this.#frame.style.setProperty("--aspect", String(state.aspect));
      if (this.#room?.calibrated) this.#question.ask("camera");
    }
    if (this.#image.hidden) {
      this.#image.src = address(`picture.mjpeg?stream=${this.#streams++}`);
      this.#image.hidden = false;
    }
    const [tag, box] = [find("picture-tag", HTMLElement), state.frame?.box];
    tag.hidden = !box;
    if (!box) return;
    say(set(tag, { class: speakerClass(state.frame?.speaker) }), speakerName(state.frame ?? {}));
    place(tag, [Math.min(box[0], 0.85), Math.max(box[1], 0.08)]);
  }

  #stop() {
    this.#image.hidden = true;
    this.#image.removeAttribute("src");
  }

  /** @param {State} [state] */
  #whyAbsent(state) {
    if (!state) return "No picture without the daemon.";
    if (!this.#room?.camera) return "This room has no camera.";
    if (!this.#room.picture) return "The picture is private. To show it, set http.picture to true in the room file.";
    return sentence(state.status.video.reason ?? "waiting for the camera");
  }

  #drawCamera() {
    const camera = this.#draft ? this.#draft.camera : this.#camera;
    const shown = camera && (this.#draft || this.#gridShown.checked);
    find("picture-grid", SVGElement).replaceChildren(...(shown ? drawGrid(camera) : []));
    this.#plan.showCamera(camera);
  }
}

/** @param {Camera} camera */
function drawGrid({ lines, crossings }) {
  /** @param {Pair} fractions */
  const percent = (fractions) => fractions.map((fraction) => `${100 * fraction}%`);
  /** @type {Pair[]} */
  const labelled = [];
  const drawing = [];
  for (const [from, to] of lines) {
    const [x1, y1, x2, y2] = [...percent(from), ...percent(to)];
    drawing.push(svg("line", { x1, y1, x2, y2 }));
  }
  for (const { position, image } of crossings.toSorted((a, b) => b.image[1] - a.image[1])) {
    if (labelled.some((other) => other.every((at, axis) => Math.abs(at - image[axis]) < LABEL_GAP[axis]))) continue;
    const [x, y] = percent(image);
    labelled.push(image);
    drawing.push(svg("text", { x, y, dx: 3, dy: -4 }, `${position[0]}, ${position[1]}`));
  }
  return drawing;
}
