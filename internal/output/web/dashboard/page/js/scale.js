// Maps the room's metres, with y up, to the plan's pixels, with y down.

/** @import { Pair, Zone } from "./types.js" */

/** Pixels kept clear round the room, for the axes' labels. */
const MARGIN = 26;

/**
 * Returns the point at a distance from another along an azimuth in degrees.
 * @param {number[]} from
 * @param {number} azimuth
 * @param {number} distance
 * @returns {Pair}
 */
export function along([x, y], azimuth, distance) {
  const radians = (azimuth * Math.PI) / 180;
  return [x + distance * Math.cos(radians), y + distance * Math.sin(radians)];
}

/** @param {Pair} sector counter-clockwise from the first azimuth to the second */
export const sweep = ([from, to]) => (to > from ? to - from : to - from + 360);

export class Scale {
  /**
   * @param {[Pair, Pair]} bounds the lowest and highest corners to show
   * @param {Pair} centroid that azimuths are taken from
   * @param {number} width
   * @param {number} height
   */
  constructor([low, high], centroid, width, height) {
    const fit = Math.min((width - 2 * MARGIN) / (high[0] - low[0]), (height - 2 * MARGIN) / (high[1] - low[1]));
    this.perMetre = Math.max(fit, 1);
    this.middle = [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2];
    this.centroid = centroid;
    this.width = width;
    this.height = height;
    /** How far a bearing or a sector is drawn, in metres. */
    this.reach = 0.45 * Math.min(high[0] - low[0], high[1] - low[1]);
  }

  /**
   * @param {number[]} point
   * @returns {Pair}
   */
  pixel([x, y]) {
    const [across, up] = [(x - this.middle[0]) * this.perMetre, (y - this.middle[1]) * this.perMetre];
    return [this.width / 2 + across, this.height / 2 - up];
  }

  /**
   * @param {number[]} point
   * @returns {Pair} fractions of the plan from its top left
   */
  fraction(point) {
    const [x, y] = this.pixel(point);
    return [x / this.width, y / this.height];
  }

  /**
   * @param {Pair} fractions of the plan from its top left
   * @returns {Pair}
   */
  point([across, down]) {
    const [x, y] = [(across - 0.5) * this.width, (0.5 - down) * this.height];
    return [this.middle[0] + x / this.perMetre, this.middle[1] + y / this.perMetre];
  }

  /** @param {number[][]} points */
  line(points) {
    return points.map((point, i) => `${i ? "L" : "M"}${this.pixel(point).map((at) => at.toFixed(1))}`).join("");
  }

  /**
   * @param {Pair} sector
   * @param {number[]} apex
   */
  wedge(sector, apex = this.centroid, reach = this.reach) {
    const steps = Math.ceil(sweep(sector) / 3);
    const azimuths = Array.from({ length: steps + 1 }, (_, i) => sector[0] + (sweep(sector) * i) / steps);
    return `${this.line([apex, ...azimuths.map((azimuth) => along(apex, azimuth, reach))])}Z`;
  }

  /** @param {Zone} zone */
  outline({ area, azimuth }) {
    if (azimuth) return this.wedge(azimuth);
    return area?.length ? `${this.line(area)}Z` : "";
  }
}
