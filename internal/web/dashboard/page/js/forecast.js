// The map of the error to expect across the room.

/** @import { Plan } from "./plan.js" */
/** @import { Forecast, Room } from "./types.js" */
import { Question } from "./api.js";
import { find, html, svg } from "./dom.js";

/** The upper edge of each band of colour but the last. */
const EDGES = { m: [0.05, 0.1, 0.2, 0.4], degrees: [2, 4, 8, 16] };

export class ErrorMap {
  #plan;
  #shown = find("forecast-shown", HTMLInputElement);
  /** @type {Forecast | undefined} */
  #forecast;
  #question = new Question((/** @type {Forecast} */ forecast) => {
    this.#forecast = forecast;
    this.#draw();
  });

  /** @param {Plan} plan */
  constructor(plan) {
    this.#plan = plan;
    plan.addEventListener("layout", () => this.#draw());
    this.#shown.addEventListener("change", () => this.#load());
  }

  /** @param {Room} room */
  enter(room) {
    find("forecast-choice", HTMLElement).hidden = room.observes === "nothing";
    this.#forecast = undefined;
    this.#load();
  }

  #load() {
    if (this.#shown.checked && !this.#forecast) this.#question.ask("forecast");
    this.#draw();
  }

  #draw() {
    const [layer, key] = [find("plan-forecast", SVGElement), find("forecast-key", HTMLElement)];
    const [forecast, scale] = [this.#shown.checked ? this.#forecast : undefined, this.#plan.scale];
    key.hidden = !forecast?.unit;
    find("plan-key", HTMLElement).hidden = !key.hidden;
    layer.replaceChildren();
    if (!forecast?.unit || !scale) return;

    const edges = EDGES[forecast.unit];
    const [x, y] = scale.pixel(forecast.origin);
    const side = forecast.cell * scale.perMetre;
    const transform = `translate(${x},${y}) scale(${side},${-side})`;
    layer.append(...bands(forecast, edges).map((d, band) => svg("path", { class: `band-${band}`, d, transform })));

    const [what, unit, factor] = forecast.unit === "m" ? ["Position", " cm", 100] : ["Bearing", "°", 1];
    const labels = [...edges.map((edge) => `≤ ${edge * factor}${unit}`), "worse"];
    key.replaceChildren(
      html("li", {}, `${what} error, 1σ`),
      ...labels.map((label, band) => html("li", {}, html("i", { class: `band-${band}` }), label)),
    );
  }
}

/**
 * Returns the cells of each band as a path, in units of a cell.
 * @param {Forecast} forecast
 * @param {number[]} edges
 */
function bands({ rows }, edges) {
  const paths = [...edges.map(() => ""), ""];
  rows.forEach((row, y) => {
    row.forEach((error, x) => {
      paths[edges.filter((edge) => (error ?? Number.POSITIVE_INFINITY) > edge).length] += `M${x},${y}h1v1h-1z`;
    });
  });
  return paths;
}
