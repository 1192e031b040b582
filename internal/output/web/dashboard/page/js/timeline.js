// A lane of turns for each speaker, and their share of the talk, from the journal.

/** @import { History, Share, Turn } from "./types.js" */
import { Question } from "./api.js";
import { find, html, list, place, say, set, svg } from "./dom.js";
import { clock, duration, run, sentence, speakerClass, speakerName } from "./words.js";

/** Speakers beyond this many share the last lane with turns that have none. */
const MOST_LANES = 12;
/** The timeline is read again when it has moved by this share of its width, but at most once a second. */
const STEP = 1 / 300;
/** Seconds between the axis's labels. The first that gives at most five is used. */
const TICKS = [30, 180, 900, 21_600];

/** @typedef {Share & {turns: Turn[], current: boolean, from: number, span: number}} Lane Times are in milliseconds. */

export class Timeline {
  #span = find("timeline-span", HTMLSelectElement);
  #note = find("timeline-note", HTMLElement);
  #due = 0;
  #showLanes = list(find("lanes", HTMLElement), (/** @type {Lane} */ lane) => lane.speaker, createLane);
  #question = new Question(
    (/** @type {History} */ history) => this.#draw(history),
    (cause) => say(this.#note, sentence(cause)),
  );

  constructor() {
    this.#span.addEventListener("change", () => this.load());
  }

  async load() {
    this.#due = Number.POSITIVE_INFINITY;
    await this.#question.ask(`turns?from=-${this.#span.value}s`);
    this.#due = performance.now() + 1000 * Math.max(Number(this.#span.value) * STEP, 1);
  }

  /** Loads the turns if it is time to. */
  refresh() {
    if (performance.now() >= this.#due) this.load();
  }

  /** @param {History} history */
  #draw(history) {
    const [from, to] = [Date.parse(history.from), Date.parse(history.to)];
    this.#showLanes(lanes(history).map((lane) => ({ ...lane, from, span: to - from })));
    const note = history.truncated ? `Only the latest ${history.turns.length} turns are shown.` : "";
    say(this.#note, history.turns.length ? note : "Nobody has spoken in this time.");
    find("timeline-axis", HTMLElement).replaceChildren(...(history.turns.length ? axis(from, to) : []));
  }
}

/** @param {History} history */
function lanes({ speakers, turns }) {
  const latest = run(turns.at(-1)?.id ?? "");
  const named = speakers
    .slice(0, MOST_LANES)
    .map((share) => ({
      ...share,
      current: run(share.speaker) === latest,
      turns: turns.filter((turn) => turn.speaker === share.speaker),
    }))
    .sort(
      (a, b) => Number(b.current) - Number(a.current) || a.speaker.localeCompare(b.speaker, "en", { numeric: true }),
    );
  const rest = turns.filter((turn) => !named.some((lane) => lane.speaker === turn.speaker));
  const others = { speaker: "", seconds: 0, share: 0, current: false, turns: rest };
  for (const { seconds, share } of speakers.slice(MOST_LANES)) {
    others.seconds += seconds;
    others.share += share;
  }
  // A turn that has just begun may have no speaker yet, and should not make a lane come and go.
  return rest.some((turn) => turn !== turns.at(-1)) ? [...named, others] : named;
}

/**
 * @param {Lane} lane
 * @returns {[Element, (lane: Lane) => void]}
 */
function createLane({ speaker }) {
  const track = svg("svg", { role: "img" });
  const [name, share, seconds] = [html("b"), html("b"), html("small")];
  const row = html("li", {}, html("div", {}, name, html("small", {}, speaker)), track, html("div", {}, share, seconds));
  const showTurns = list(track, (/** @type {{turn: Turn, lane: Lane}} */ { turn }) => turn.id, createMark);
  return [
    row,
    (lane) => {
      // Numbers start again with the daemon, so an earlier run's must not pass for today's people.
      const stranger = speaker ? "Earlier" : "Others";
      say(name, lane.current || lane.name ? speakerName(lane) : stranger);
      set(name, { title: lane.name ?? "" });
      set(row, { class: speakerClass(lane.current ? speaker : undefined) });
      set(track, { "aria-label": `Turns: ${lane.turns.length}` });
      showTurns(lane.turns.map((turn) => ({ turn, lane })));
      say(share, lane.seconds ? `${Math.round(100 * lane.share)}%` : "");
      say(seconds, lane.seconds ? duration(lane.seconds) : "");
    },
  ];
}

/** @returns {[Element, (mark: {turn: Turn, lane: Lane}) => void]} */
function createMark() {
  const title = svg("title");
  const mark = svg("rect", { y: "12%", height: "76%", rx: 2 }, title);
  return [
    mark,
    ({ turn, lane: { from, span } }) => {
      const [start, end] = [Date.parse(turn.start), Date.parse(turn.end)];
      set(mark, { x: `${(100 * (start - from)) / span}%`, width: `${Math.max((100 * (end - start)) / span, 0.2)}%` });
      const overlap = turn.overlap && `${turn.overlap.toFixed(1)} s of overlap`;
      const notes = [turn.zone, turn.interrupted && `interrupted ${turn.interrupted}`, overlap];
      say(title, [clock(start), duration((end - start) / 1000), ...notes].filter(Boolean).join(" · "));
    },
  ];
}

/**
 * Returns labels at round times of the viewer's own clock.
 * @param {number} from
 * @param {number} to
 */
function axis(from, to) {
  const step = 1000 * (TICKS.find((seconds) => to - from <= 5000 * seconds) ?? 86_400);
  const offset = new Date(to).getTimezoneOffset() * 60_000;
  const labels = [];
  for (let time = Math.ceil((from - offset) / step) * step + offset; time <= to; time += step) {
    const label = html("span", { class: ((time - offset) / step) % 2 ? "minor" : "" }, clock(time, step < 60_000));
    place(label, [(time - from) / (to - from), 0]);
    labels.push(label);
  }
  return labels;
}
