// What has been written and is not stored yet. It goes out one at a time, in order, and each with an id of
// its own, so that sending it again, even after a reload, cannot say it twice.

import { Failure, retrying } from "../shared/http.js";

const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export class Outbox {
  /** The checklist of the turn that is under way. */
  checklist = null;
  #conversation;
  #isSending = false;

  constructor(conversation) {
    this.#conversation = conversation;
    /** Each has `id`, `voice`, `text` and `lastTurn`, and may gain `preamble`, `failure` and `answer`. */
    this.entries = conversation.memory.get("outbox") ?? [];
  }

  get next() {
    return this.entries.find((entry) => !entry.answer);
  }

  /** `voice` is "customer" or "person". */
  add(voice, text) {
    this.entries.push({ id: newId(), voice, text, lastTurn: this.#conversation.last?.number ?? 0 });
    this.resume();
  }

  /** Try again what failed for a passing reason. */
  resume() {
    if (this.next?.failure?.isPassing) this.retry();
    else this.#send();
  }

  retry() {
    delete this.next.failure;
    this.#send();
  }

  discard(entry) {
    this.entries = this.entries.filter((each) => each !== entry);
    this.#send();
  }

  /**
   * A stored turn takes its entry's place. An answer that was no turn, such as "please wait", is over too.
   */
  settle(turn) {
    const left = this.entries.filter(({ id, answer }) => id !== turn.id && !(answer?.number < turn.number));
    if (left.length === this.entries.length) return;
    this.entries = left;
    this.#store();
    if (this.#conversation.isLoaded) this.#send();
  }

  #store() {
    // An answer that is a turn is on the server, and may hold what is masked there.
    const open = this.entries.filter(({ answer, lastTurn }) => !answer || answer.number <= lastTurn);
    const kept = open.map(({ id, voice, text, lastTurn, answer }) => ({ id, voice, text, lastTurn, answer }));
    this.#conversation.memory.set("outbox", kept.length ? kept : null);
  }

  async #send() {
    this.#store();
    this.#conversation.changed();
    const entry = this.next;
    if (this.#isSending || !entry || entry.failure) return;
    this.#isSending = true;
    try {
      const answer = await retrying(() =>
        entry.voice === "person" ? this.#reply(entry) : this.#message(entry),
      );
      await this.#conversation.catchUp();
      entry.answer = { ...answer, replies: answer.replies.filter((reply) => !("retold" in reply.metadata)) };
      if (entry.voice === "customer") this.#conversation.unmask(entry.id, entry.answer);
    } catch (error) {
      entry.failure = error;
      if (error.isFinal) this.#conversation.end(error);
    }
    this.#isSending = false;
    this.checklist = null;
    this.#send();
  }

  #reply({ id, text }) {
    return this.#conversation.http.call("POST", `${this.#conversation.source}/reply`, { id, text });
  }

  async #message(entry) {
    const { http, path } = this.#conversation;
    const body = { id: entry.id, text: entry.text, last_turn: entry.lastTurn };
    for await (const { event, data } of http.events("POST", `${path}/stream`, { body })) {
      if (event === "turn") return data;
      if (event === "preamble") entry.preamble = data.text;
      if (event === "checklist") this.checklist = data.tasks;
      this.#conversation.changed();
    }
    throw new Failure();
  }
}
