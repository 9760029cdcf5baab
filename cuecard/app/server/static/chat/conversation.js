// One session as a page knows it: its stored turns, kept current by the event stream. Nothing here draws.

import { backOff, Failure } from "../shared/http.js";
import { Memory } from "../shared/memory.js";
import { Outbox } from "./outbox.js";

/** It fires `change` after anything has changed, and `turn` for each turn that is news. */
export class Conversation extends EventTarget {
  turns = [];
  /** "loading", "live", "offline" or "ended". */
  state = "loading";
  isLoaded = false;
  #lastEvent;
  #following;

  /** An operator's conversation has whole records, and can send a person's replies. */
  constructor(http, id, { isOperator = false } = {}) {
    super();
    this.http = http;
    this.id = id;
    this.path = `sessions/${encodeURIComponent(id)}`;
    this.source = isOperator ? `operator/${this.path}` : this.path;
    this.memory = new Memory(this.source);
    this.outbox = new Outbox(this);
  }

  get last() {
    return this.turns.at(-1);
  }

  /** The turn whose buttons still count. A change of review mode is stored as a turn, and says nothing. */
  get asking() {
    return this.last?.paused
      ? null
      : this.turns.findLast((turn) => turn.replies.length || turn.message !== null);
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  /** Listen until `rest` is called, and connect again whenever the connection is lost. */
  async follow() {
    this.rest();
    const { signal } = (this.#following = new AbortController());
    for (let failures = 0; !signal.aborted && this.state !== "ended"; await backOff(failures++)) {
      try {
        for await (const event of this.#events(true, signal)) {
          if (event.event === "ready") failures = 0;
          this.#take(event);
        }
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        if (error.isFinal) return this.end(error);
        if (failures > 0 && !signal.aborted) this.#become("offline");
      }
    }
  }

  rest() {
    this.#following?.abort();
  }

  end(cause) {
    this.cause = cause;
    this.rest();
    this.#become("ended");
  }

  /** Fetch the turn that a request has just stored, without waiting for the stream. */
  async catchUp() {
    try {
      for await (const event of this.#events(false)) {
        if (event.event === "reset") return;
        this.#take(event);
      }
    } catch (error) {
      // The stream will bring the turn, or tell of the failure.
      if (!(error instanceof Failure)) throw error;
    }
  }

  /** A request that may store a turn. */
  async act(method, path, body) {
    await this.http.call(method, path, body);
    await this.catchUp();
  }

  /**
   * A stored turn is masked. The answer to one's own message is not, and may hold a code that is needed now.
   */
  unmask(id, answer) {
    const turn = this.turns.findLast((each) => each.id === id);
    if (turn && JSON.stringify(turn.replies) !== JSON.stringify(answer.replies))
      turn.replies = answer.replies;
  }

  #events(follow, signal) {
    const headers = this.#lastEvent ? { "Last-Event-ID": this.#lastEvent } : {};
    return this.http.events("GET", `${this.source}/events?follow=${follow}`, { headers, signal });
  }

  #take({ event, id, data }) {
    if (event === "reset") {
      this.turns = [];
      this.#lastEvent = id;
      this.changed();
    } else if (event === "ready") {
      const wasAway = this.state !== "live";
      this.isLoaded = true;
      this.#become("live");
      if (wasAway) this.outbox.resume();
    } else if (data.number > (this.last?.number ?? 0)) {
      this.turns.push(data);
      this.#lastEvent = id;
      this.outbox.settle(data);
      if (!this.isLoaded) return;
      this.changed();
      this.dispatchEvent(new CustomEvent("turn", { detail: data }));
    }
  }

  #become(state) {
    if (this.state !== "ended") this.state = state;
    this.changed();
  }
}
