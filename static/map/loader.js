// Fetch what the latest frame lacked, a few at a time, and try again whatever fails.
const TIMEOUT_MILLISECONDS = 20_000;
const FIRST_RETRY_MILLISECONDS = 1000;
const LAST_RETRY_MILLISECONDS = 15_000;

export class Loader {
  #entries = new Map(); // By address, the least recently used first.
  #wanted = [];
  #running = 0;

  /** `read` turns a response into a value. One that `isProvisional` is used, and fetched again a little later. */
  constructor({ capacity, atOnce, read, onChange, isProvisional = () => false, priority = "auto" }) {
    Object.assign(this, { capacity, atOnce, read, onChange, isProvisional, priority });
  }

  get(address) {
    return this.#entries.get(address)?.value;
  }

  /** Say what is needed now, the most urgent first. Whatever was needed before and hasn't started is dropped. */
  want(addresses) {
    this.#wanted = addresses.map((address) => {
      const entry = this.#entries.get(address) ?? { address, isDue: true, failures: 0 };
      this.#entries.delete(address);
      this.#entries.set(address, entry);
      return entry;
    });
    for (const [address, entry] of this.#entries) {
      if (this.#entries.size <= Math.max(this.capacity, addresses.length)) break;
      this.#entries.delete(address);
      clearTimeout(entry.timer);
      entry.value?.close?.();
    }
    this.#startSome();
  }

  get hasFailures() {
    return this.#wanted.some((entry) => entry.failures && !entry.value);
  }

  get isComplete() {
    return this.#wanted.every((entry) => entry.value !== undefined);
  }

  retry() {
    for (const entry of this.#entries.values()) entry.isDue ||= entry.failures > 0 && !entry.isRunning;
    this.#startSome();
  }

  #startSome() {
    for (const entry of this.#wanted) {
      if (this.#running >= this.atOnce) return;
      if (entry.isDue) this.#load(entry);
    }
  }

  async #load(entry) {
    clearTimeout(entry.timer);
    entry.isDue = false;
    entry.isRunning = true;
    this.#running++;
    try {
      entry.value = await this.#fetch(entry.address);
      entry.failures = 0;
      if (entry.value && this.isProvisional(entry.value)) this.#again(entry, FIRST_RETRY_MILLISECONDS);
    } catch {
      this.#again(entry, Math.min(LAST_RETRY_MILLISECONDS, FIRST_RETRY_MILLISECONDS * 2 ** entry.failures));
      entry.failures++;
    }
    entry.isRunning = false;
    this.#running--;
    this.#startSome();
    this.onChange();
  }

  /** Gives null for what is gone, such as an item that has just been withheld. */
  async #fetch(address) {
    const response = await fetch(address, { priority: this.priority, signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) });
    if (response.status === 404) return null;
    if (!response.ok) throw new Error(response.statusText);
    return this.read(response);
  }

  #again(entry, delay) {
    entry.timer = setTimeout(() => {
      entry.isDue = true;
      this.#startSome();
    }, delay);
  }
}
