// The map of the error to expect across the room.

/** @import { Plan } from "./plan.js" */
/** @import { Forecast, Room } from "./types.js" */
import { Question } from "./api.js";
import { find, html, svg } from "./dom.js";

/** The upper edge of each band of colour but the last. */
const EDGES = { m: [0.04, 0.06, 0.08, 0.12, 0.2, 0.4], degrees: [1, 2, 3, 5, 10, 20] };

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

    const [title, factor] =
      forecast.unit === "m"
        ? ["Position error in cm (1σ), at most", 100]
        : ["Bearing error in degrees (1σ), at most", 1];
    const labels = [...edges.map((edge) => String(Math.round(edge * factor))), "more"];
    key.replaceChildren(
      title,
      html("div", {}, ...labels.map((label, band) => html("span", { class: `band-${band}` }, label))),
      forecast.worst === null ? "Parts cannot be observed" : `Worst: ${Math.round(forecast.worst * factor)}`,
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
