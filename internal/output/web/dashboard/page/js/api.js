// Questions to the daemon. Addresses are relative, so the page works under a proxy's prefix.

const PATIENCE_MS = 10_000;

/**
 * One question that is asked again and again, of which only the latest answer matters.
 * @template T
 */
export class Question {
  #asking = new AbortController();
  #answered;
  #failed;

  /**
   * @param {(answer: T) => void} answered
   * @param {(cause: string) => void} failed
   */
  constructor(answered, failed = () => {}) {
    this.#answered = answered;
    this.#failed = failed;
  }

  /**
   * @param {string} path under api/
   * @param {unknown} [body] to post as JSON
   */
  async ask(path, body) {
    this.drop();
    const dropped = this.#asking.signal;
    const signal = AbortSignal.any([dropped, AbortSignal.timeout(PATIENCE_MS)]);
    const posting = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const { ok, answer } = await fetch(address(path), { signal, ...(body ? posting : {}) })
      .then(async (response) => ({ ok: response.ok, answer: await response.json() }))
      .catch(() => ({ ok: false, answer: { error: "the daemon does not answer" } }));
    if (dropped.aborted) return;
    if (ok) this.#answered(answer);
    else this.#failed(answer.error);
  }

  /** Forgets the answer that is on its way, if one is. */
  drop() {
    this.#asking.abort();
    this.#asking = new AbortController();
  }
}

/**
 * Leaves out any login in the page's own address, which fetch refuses.
 * @param {string} path under api/
 */
export const address = (path) => new URL(`api/${path}`, location.origin + location.pathname).href;
