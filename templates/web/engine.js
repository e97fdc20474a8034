// The grader, in a web worker. A worker that hangs or crashes is ended, and another is started.

const GRACE_SECONDS = 5;

export class Engine extends EventTarget {
  isReady = false;
  #worker;
  #timer;
  #prepared;
  #running = null; // the check under way
  #next = null; // the one that waits for it

  constructor() {
    super();
    this.#start();
  }

  prepare(exercise) {
    this.#prepared = exercise;
    this.#worker.postMessage({ exercise });
  }

  /** `onFeedback` may be called twice. The promise is settled when the check is over. */
  check(exercise, source, onFeedback) {
    return this.#request({ exercise, source }, onFeedback);
  }

  /** For a lesson. `onOutput` gets what the last of the blocks shows. */
  run(blocks, onOutput) {
    return this.#request({ blocks }, onOutput);
  }

  get isIdle() {
    return this.isReady && !this.#running && !this.#next;
  }

  #request(message, onFeedback) {
    return new Promise((resolve, reject) => {
      this.#next?.resolve();
      this.#next = { message, onFeedback, resolve, reject };
      this.#runNext();
    });
  }

  stop(reason) {
    this.#worker.terminate();
    this.#finish(new Error(reason));
    this.#start();
  }

  #start() {
    this.isReady = false;
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = (event) => this.#receive({ crash: event.message ?? "it could not be loaded" });
    if (this.#prepared) this.prepare(this.#prepared);
  }

  #runNext() {
    if (this.#running || !this.#next) return;
    if (this.hasFailed) this.#start();
    this.hasFailed = false;
    if (!this.isReady) return;
    [this.#running, this.#next] = [this.#next, null];
    this.#worker.postMessage(this.#running.message);
  }

  #finish(error) {
    clearTimeout(this.#timer);
    const check = this.#running ?? this.#next;
    if (check === this.#next) this.#next = null;
    this.#running = null;
    if (error) check?.reject(error);
    else check?.resolve();
  }

  #receive({ isReady, seconds, feedback, isOver, crash }) {
    if (isReady) {
      this.isReady = true;
      this.dispatchEvent(new Event("ready"));
    }
    if (seconds && this.#running) {
      clearTimeout(this.#timer);
      const reason = "Your code ran too long, and was stopped. Is there a loop that never ends?";
      this.#timer = setTimeout(() => this.stop(reason), 1000 * (seconds + GRACE_SECONDS));
    }
    if (feedback) this.#running?.onFeedback(JSON.parse(feedback));
    if (isOver) this.#finish();
    if (crash && this.isReady) {
      this.stop(`Python crashed, and is starting again. Your code is kept. (${crash})`);
    } else if (crash) {
      this.#worker.terminate();
      this.#finish(new Error(`Python could not start. Are you online? (${crash})`));
      this.hasFailed = true;
    }
    this.#runNext();
  }
}
