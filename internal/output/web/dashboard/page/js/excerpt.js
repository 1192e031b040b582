// Has the daemon judge a draft, and shows the YAML to copy or the reasons why not.

/** @import { Trial } from "./types.js" */
import { Question } from "./api.js";
import { html, say } from "./dom.js";
import { sentence } from "./words.js";

/** How long a draft must stay the same before it is sent, so that a drag does not flood the daemon. */
const SETTLE_MS = 120;

export class Excerpt {
  #path;
  #judged;
  #problems = html("div", { role: "status" });
  #yaml = html("pre", { tabindex: 0 });
  #copy = html("button", { type: "button", class: "primary", "aria-live": "polite" });
  #result;
  #timer = 0;
  #question = new Question(
    (/** @type {Trial} */ trial) => {
      const problems = (trial.problems ?? []).map(({ key, cause, remedy }) => `${key}: ${cause}. ${sentence(remedy)}`);
      this.#show(trial, problems);
    },
    (cause) => this.#show({}, [sentence(cause)]),
  );

  /**
   * @param {HTMLElement} element
   * @param {string} path under api/
   * @param {string} advice on where the YAML goes
   * @param {(trial: Trial) => void} judged is told of each verdict, and of an empty one when there is no draft
   */
  constructor(element, path, advice, judged) {
    this.#path = path;
    this.#judged = judged;
    const footer = html("footer", {}, html("p", { class: "quiet small" }, advice), this.#copy);
    this.#result = html("div", { hidden: "" }, this.#yaml, footer);
    element.append(this.#problems, this.#result);
    this.#copy.addEventListener("click", () => this.#copyYAML());
  }

  /** @param {unknown} [draft] is absent while there is too little to judge */
  submit(draft) {
    clearTimeout(this.#timer);
    this.#question.drop();
    this.#copy.disabled = true;
    if (draft) this.#timer = setTimeout(() => this.#question.ask(this.#path, draft), SETTLE_MS);
    else this.#show({}, []);
  }

  /**
   * @param {Trial} trial
   * @param {string[]} problems
   */
  #show(trial, problems) {
    this.#problems.replaceChildren(...problems.map((problem) => html("p", { class: "note" }, problem)));
    this.#result.hidden = !trial.yaml;
    this.#copy.disabled = !trial.yaml;
    say(this.#yaml, trial.yaml ?? "");
    say(this.#copy, "Copy YAML");
    this.#judged(trial);
  }

  async #copyYAML() {
    try {
      await navigator.clipboard.writeText(this.#yaml.textContent ?? "");
      say(this.#copy, "Copied");
    } catch {
      // Over plain HTTP to another host, a page has no clipboard but for this.
      getSelection()?.selectAllChildren(this.#yaml);
      say(this.#copy, document.execCommand("copy") ? "Copied" : "Selected: now copy it");
    }
  }
}
