// The floor plan, and what stands still on it. It sends "layout" when its scale changes.

/** @import { Camera, Pair, Room, State, Zone } from "./types.js" */
import { find, say, set, svg } from "./dom.js";
import { along, Scale, sweep } from "./scale.js";
import { sentence } from "./words.js";

/** The least distance between grid lines, and between microphones that have their channels written, in pixels. */
const [GRID_PIXELS, LABEL_PIXELS] = [36, 14];
const CAMERA_PIXELS = 20;

export class Plan extends EventTarget {
  /** @type {Scale | undefined} */
  scale;
  /** @type {Room | undefined} */
  #room;
  /** @type {Camera | undefined} */
  #camera;
  #frame = find("plan", HTMLElement);
  #fixtures = find("plan-fixtures", SVGElement);

  constructor() {
    super();
    new ResizeObserver(() => this.#draw()).observe(this.#frame);
  }

  /** @param {Room} room */
  enter(room) {
    this.#room = room;
    const [low, high] = room.bounds;
    this.#frame.style.setProperty("--aspect", String((high[0] - low[0]) / (high[1] - low[1])));
    const given = room.observes === "bearing" ? "only directions" : "no positions";
    say(find("plan-limit", HTMLElement), room.limit ? sentence(`the plan shows ${given}: ${room.limit}`) : "");
    find("key-talker", HTMLElement).hidden = room.observes !== "position";
    this.#draw();
  }

  /**
   * Widens the plan of a room that has no area, by whole metres, until it shows a point.
   * @param {Pair} point
   */
  include([x, y]) {
    if (!this.#room || this.#room.area) return;
    const [[left, bottom], [right, top]] = this.#room.bounds;
    if (x >= left && x <= right && y >= bottom && y <= top) return;
    /** @type {Room["bounds"]} */
    const bounds = [
      [Math.min(left, Math.floor(x)), Math.min(bottom, Math.floor(y))],
      [Math.max(right, Math.ceil(x)), Math.max(top, Math.ceil(y))],
    ];
    this.enter({ ...this.#room, bounds });
  }

  /** @param {Camera} [camera] */
  showCamera(camera) {
    this.#camera = camera;
    find("key-camera", HTMLElement).hidden = !camera;
    this.#draw();
  }

  /**
   * Lights the zone that has the floor, and the microphones that have a fault.
   * @param {State} [state]
   */
  show(state) {
    for (const zone of this.#fixtures.querySelectorAll(".zone")) {
      zone.classList.toggle("held", zone.getAttribute("data-name") === state?.zone);
    }
    this.#fixtures.querySelectorAll(".microphone").forEach((microphone, i) => {
      microphone.classList.toggle("faulty", Boolean(state?.microphones[i]?.fault));
    });
  }

  #draw() {
    const room = this.#room;
    if (!room) return;
    const { width, height } = this.#frame.getBoundingClientRect();
    const scale = new Scale(room.bounds, room.centroid, width, height);
    const [low, high] = room.bounds;
    const outline = `${scale.line(room.area ?? [low, [high[0], low[1]], high, [low[0], high[1]]])}Z`;
    this.scale = scale;
    set(find("plan-outline", SVGElement), { d: outline });
    find("plan-floor", SVGElement).replaceChildren(svg("path", { class: "area", d: room.area ? outline : "" }));
    this.#fixtures.replaceChildren(
      drawGrid(scale),
      ...room.zones.map((zone) => drawZone(scale, zone)),
      this.#camera ? drawCamera(scale, this.#camera) : "",
      ...drawMicrophones(scale, room),
    );
    this.dispatchEvent(new Event("layout"));
  }
}

/** @param {Scale} scale */
function drawGrid(scale) {
  const pitch = [1, 2, 5, 10].find((metres) => metres * scale.perMetre >= GRID_PIXELS) ?? 50;
  const [low, high] = [scale.point([0, 1]), scale.point([1, 0])];
  /** @param {number} axis */
  const multiples = (axis) => {
    const [first, last] = [Math.ceil(low[axis] / pitch), Math.floor(high[axis] / pitch)];
    return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * pitch);
  };
  const grid = svg("g", { class: "grid" });
  for (const metres of multiples(0)) {
    const [x] = scale.pixel([metres, 0]);
    grid.append(svg("path", { d: `M${x},0V${scale.height - 16}` }));
    if (x > 20 && x < scale.width - 34) grid.append(svg("text", { x, y: scale.height - 3 }, String(metres)));
  }
  for (const metres of multiples(1)) {
    const [, y] = scale.pixel([0, metres]);
    grid.append(svg("path", { d: `M18,${y}H${scale.width}` }));
    if (y > 24 && y < scale.height - 16) grid.append(svg("text", { x: 8, y: y + 4 }, String(metres)));
  }
  grid.append(svg("text", { x: scale.width - 13, y: scale.height - 3 }, "x, m"), svg("text", { x: 12, y: 10 }, "y, m"));
  return grid;
}

/**
 * @param {Scale} scale
 * @param {Zone} zone
 */
export function drawZone(scale, zone) {
  const [x, y] = labelPlace(scale, zone);
  return svg(
    "g",
    { class: zone.ignore ? "zone ignored" : "zone", "data-name": zone.name },
    svg("path", { d: scale.outline(zone) }),
    svg("text", { x, y }, zone.ignore ? `${zone.name} (ignored)` : zone.name),
  );
}

/**
 * Returns the pixel for a zone's name: by its edge, since people sit in its middle.
 * @param {Scale} scale
 * @param {Zone} zone
 * @returns {Pair}
 */
function labelPlace(scale, { area = [], azimuth }) {
  if (azimuth) return scale.pixel(along(scale.centroid, azimuth[0] + sweep(azimuth) / 2, 0.6 * scale.reach));
  const [xs, ys] = [area.map(([x]) => x), area.map(([, y]) => y)];
  const [x, y] = scale.pixel([(Math.min(...xs) + Math.max(...xs)) / 2, Math.max(...ys)]);
  return [x, y + 15];
}

/**
 * @param {Scale} scale
 * @param {Camera} camera
 */
function drawCamera(scale, { position, azimuth, fov }) {
  const d = scale.wedge([azimuth - fov / 2, azimuth + fov / 2], position, CAMERA_PIXELS / scale.perMetre);
  return svg("path", { class: "camera", d }, svg("title", {}, `Camera, ${position[2]} m up`));
}

/**
 * @param {Scale} scale
 * @param {Room} room
 */
function drawMicrophones(scale, room) {
  const pixels = room.microphones.map(({ position }) => scale.pixel(position));
  return room.microphones.map(({ channel, position }, i) => {
    const [x, y] = pixels[i];
    const crowded = pixels.some((other, j) => j !== i && Math.hypot(other[0] - x, other[1] - y) < LABEL_PIXELS);
    return svg(
      "g",
      { class: "microphone" },
      svg("title", {}, `Channel ${channel}, ${position[2]} m up`),
      svg("circle", { cx: x, cy: y, r: crowded ? 3 : 8 }),
      crowded ? "" : svg("text", { x, y: y + 3.5 }, String(channel)),
    );
  });
}
