// Draws new zones on the plan, as corners or as a sector.

/** @import { Plan } from "./plan.js" */
/** @import { Pair, Room, Zone } from "./types.js" */
import { find, say, svg } from "./dom.js";
import { Excerpt } from "./excerpt.js";
import { floorOf, Pad } from "./pad.js";
import { drawZone } from "./plan.js";
import { sentence } from "./words.js";

const ADVICE = "Put this in place of the room file's zones, and restart the daemon. This page changes nothing.";
const HELP = {
  area: "Click its corners on the plan, in order. Drag one to move it.",
  azimuth: "Click two directions on the plan. The sector runs counter-clockwise from the first to the second.",
};

export class ZoneEditor {
  #plan;
  #pad;
  /** @type {Room | undefined} */
  #room;
  /** @type {Zone[]} drawn before the present one */
  #kept = [];
  /** @type {Pair[]} */
  #points = [];
  #name = find("zone-name", HTMLInputElement);
  #shape = find("zone-shape", HTMLSelectElement);
  #ignore = find("zone-ignore", HTMLInputElement);
  #keep = find("zone-keep", HTMLButtonElement);
  #undo = find("zone-undo", HTMLButtonElement);
  #clear = find("zone-clear", HTMLButtonElement);
  #excerpt = new Excerpt(find("zone-excerpt", HTMLElement), "try/zones", ADVICE, (trial) => {
    this.#keep.disabled = !(trial.yaml && this.#draft());
  });

  /** @param {Plan} plan */
  constructor(plan) {
    this.#plan = plan;
    this.#pad = new Pad(find("zone-pad", HTMLElement), floorOf(plan), {
      add: (point) => this.#edit([...this.#points.slice(0, this.#isSector() ? 1 : undefined), point]),
      move: (index, point) => this.#edit(this.#points.with(index, point)),
      remove: (index) => this.#edit(this.#points.toSpliced(index, 1)),
    });
    plan.addEventListener("layout", () => this.#draw());
    this.#name.addEventListener("input", () => this.#edit(this.#points));
    this.#ignore.addEventListener("change", () => this.#edit(this.#points));
    this.#shape.addEventListener("change", () => this.#edit([]));
    this.#undo.addEventListener("click", () => this.#edit(this.#points.slice(0, -1)));
    this.#clear.addEventListener("click", () => {
      this.#kept = [];
      this.#edit([]);
    });
    this.#keep.addEventListener("click", () => {
      this.#kept = this.#drawn();
      this.#name.value = `new-zone-${this.#kept.length + 1}`;
      this.#name.focus();
      this.#edit([]);
    });
  }

  /** @param {Room} room */
  enter(room) {
    this.#room = room;
    // After a restart, what was drawn may be in the room file.
    const isNew = (/** @type {{name: string}} */ { name }) => !room.zones.some((zone) => zone.name === name);
    this.#kept = this.#kept.filter(isNew);
    const points = isNew({ name: this.#name.value.trim() }) ? this.#points : [];
    const blind = room.observes === "nothing";
    find("zone-fields", HTMLElement).hidden = blind;
    find("zone-pad", HTMLElement).hidden = blind;
    this.#shape.disabled = room.observes === "bearing";
    if (this.#shape.disabled) this.#shape.value = "azimuth";
    this.#edit(points);
  }

  #isSector() {
    return this.#shape.value === "azimuth";
  }

  /** @returns {Zone | undefined} the present zone, once it has enough points */
  #draft() {
    if (!this.#room || this.#points.length < (this.#isSector() ? 2 : 3)) return undefined;
    const zone = { name: this.#name.value.trim(), ignore: this.#ignore.checked };
    if (!this.#isSector()) return { ...zone, area: this.#points };
    const [cx, cy] = this.#room.centroid;
    const [from, to] = this.#points.map(
      ([x, y]) => Math.round((Math.atan2(y - cy, x - cx) * 180) / Math.PI + 360) % 360,
    );
    return { ...zone, azimuth: [from, to] };
  }

  #drawn() {
    const draft = this.#draft();
    return draft ? [...this.#kept, draft] : this.#kept;
  }

  /** @param {Pair[]} points */
  #edit(points) {
    if (!this.#room) return;
    const { zones, observes, limit } = this.#room;
    this.#points = points;
    this.#keep.disabled = true;
    this.#undo.disabled = !points.length;
    this.#clear.disabled = !points.length && !this.#kept.length;
    const help = this.#isSector() ? HELP.azimuth : HELP.area;
    say(
      find("zone-help", HTMLElement),
      observes === "nothing" ? sentence(`this room can have no zones: ${limit}`) : help,
    );
    this.#excerpt.submit(this.#drawn().length ? [...zones, ...this.#drawn()] : undefined);
    this.#draw();
  }

  #draw() {
    const scale = this.#plan.scale;
    if (!scale) return;
    const begun = this.#isSector() ? [scale.centroid, ...this.#points] : this.#points;
    find("plan-draft", SVGElement).replaceChildren(
      ...this.#drawn().map((zone) => drawZone(scale, zone)),
      this.#draft() ? "" : svg("path", { d: scale.line(begun) }),
    );
    this.#pad.show(this.#points);
  }
}
