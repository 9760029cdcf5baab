// One session: its transcript, its composer, and which of its turns is being inspected.

import { asCustomer, asOperator, call, notify, stream } from "./api.js";
import { progress, reviewCard } from "./cards.js";
import { $, badge, button, choices, empty, fill, h, tree } from "./dom.js";
import { isFlagged, showRecord } from "./record.js";

const TICK_MS = 1000;

// The inspector speaks as the customer only in sessions that it began, never in a real customer's.
const own = {
  get: (id) => localStorage.getItem(`cuecard-session-${id}`),
  set: (id, reviewMode) => localStorage.setItem(`cuecard-session-${id}`, reviewMode),
};

export class Chat {
  turns = [];
  selected = null;
  sending = null;
  tickedAt = 0;
  closed = false;

  constructor(session, assistant, changed) {
    Object.assign(this, { id: session.id, customer: session.customer, assistant, changed });
  }

  static async begin(customer) {
    const { id } = await call("POST", "operator/sessions", { customer });
    own.set(id, "manual");
    await call("POST", `${asCustomer(id)}/start`);
    return { id, customer };
  }

  get last() {
    return this.turns.at(-1);
  }

  get canSpeak() {
    return Boolean(own.get(this.id)) && !this.last?.paused && !this.sending;
  }

  async open(atFlag) {
    await this.fetch();
    this.selected = (atFlag && this.turns.findLast(isFlagged)) || this.last;
    this.draw();
  }

  async fetch() {
    const found = await call("GET", `${asOperator(this.id)}/turns?after=${this.last?.number ?? 0}`);
    const fresh = found.filter((turn) => turn.number > (this.last?.number ?? 0));
    const following = this.selected === this.last;
    this.turns.push(...fresh);
    if (following) this.selected = this.last;
    const typed = fresh.flatMap((turn) => turn.commands).findLast((command) => command.startsWith("ReviewMode("));
    if (typed && own.get(this.id)) own.set(this.id, typed.includes("auto") ? "auto" : "manual");
    return fresh.length > 0;
  }

  async refresh() {
    if (!this.sending && (await this.fetch())) this.draw();
  }

  async act(method, path, body) {
    await call(method, path, body);
    await this.refresh();
    await this.changed();
  }

  /** A failed message is tried again with the same id, so it cannot run twice. */
  async send(text, id = crypto.getRandomValues(new Uint32Array(4)).join("-")) {
    const sending = (this.sending = { text, id });
    this.selected = this.last;
    this.draw();
    try {
      await stream(`${asCustomer(this.id)}/stream`, { text, id, last_turn: this.last?.number ?? 0 }, (kind, data) => {
        if (this.closed) return;
        if (kind === "checklist") fill($("progress"), progress({ checklist: data.tasks }));
        if (kind === "preamble") (sending.preamble = data.text), this.draw();
      });
      await this.fetch();
      this.sending = null;
    } catch (error) {
      sending.failure = error.message;
    }
    this.draw();
    await this.changed();
  }

  async submit() {
    const text = $("text").value;
    if (!text.trim() || $("send").disabled) return;
    $("text").value = "";
    if (!this.last?.paused) return this.send(text);
    await call("POST", `${asOperator(this.id)}/reply`, { text }).catch((error) => {
      $("text").value ||= text;
      throw error;
    });
    await this.refresh();
  }

  /** The server's clock decides. A tick that comes early does nothing, and is sent again. */
  async countDown() {
    const label = document.querySelector(".countdown");
    const deadline = this.last?.cards.at(-1)?.deadline;
    if (!label || !deadline) return;
    const left = Date.parse(deadline) - Date.now();
    const editing = label.closest(".card").querySelector("form");
    label.textContent = editing ? "paused" : `accepts in ${Math.max(0, Math.ceil(left / 1000))} s`;
    if (left > 0 || editing || Date.now() - this.tickedAt < TICK_MS) return;
    this.tickedAt = Infinity;
    await this.act("POST", `${asCustomer(this.id)}/tick`).finally(() => (this.tickedAt = Date.now()));
  }

  async setReview(mode) {
    await call("PUT", `${asCustomer(this.id)}/review`, { mode });
    own.set(this.id, mode);
    await this.fetch();
    this.draw();
    await this.changed();
  }

  select(turn) {
    if (!turn) return;
    this.selected = turn;
    for (const [index, element] of [...document.querySelectorAll(".turn")].entries()) {
      element.ariaCurrent = String(this.turns[index] === turn);
    }
    const at = this.turns.indexOf(turn);
    const step = (by) =>
      this.turns[at + by] &&
      (() => {
        this.select(this.turns[at + by]);
        this.reveal();
      });
    showRecord(this.id, turn, step(-1), step(1));
  }

  reveal() {
    const element = document.querySelector(".turn[aria-current=true]");
    if (this.selected === this.last) $("transcript").scrollTop = $("transcript").scrollHeight;
    else element?.scrollIntoView({ block: "nearest" });
  }

  draw() {
    if (this.closed) return;
    const paused = this.last?.paused;
    const change = (action) => () => this.act("POST", `${asOperator(this.id)}/${action}`);
    const modes = choices({ manual: "Manual", auto: "Auto" }, own.get(this.id), (mode) => this.setReview(mode));
    fill(
      $("chat-head"),
      h("h2", { title: this.id }, this.customer ?? "Guest", h("code.muted", this.id.slice(0, 8))),
      this.assistant.cards && own.get(this.id) && !paused && h(".switch", { title: "How cards are accepted" }, modes),
      paused && badge("with a person", "warn"),
      paused ? button("Hand back", change("hand-back")) : button("Take over", change("take-over")),
    );
    const [latest, shownAt] = [new Map(), new Map()];
    for (const turn of this.turns) {
      for (const card of turn.cards) {
        latest.set(card.id, card);
        if (card.status === "pending") shownAt.set(card.id, turn);
      }
    }
    const turns = this.turns.map((turn, index) => this.drawTurn(turn, this.turns[index - 1], latest, shownAt));
    fill($("transcript"), turns, this.sending ? this.drawSending() : !this.last && empty("No turns yet", ""));
    fill($("progress"), this.last && progress(this.last));
    $("text").disabled = !(paused || own.get(this.id));
    $("send").disabled = !(paused || this.canSpeak);
    $("text").placeholder = paused
      ? "Reply as a person"
      : own.get(this.id)
        ? "Write as the customer"
        : "Take over to reply";
    this.selected ? this.select(this.selected) : showRecord();
    this.reveal();
    this.countDown();
  }

  /** `latest` has each card as it ended, and `shownAt` the last turn in which it waited. */
  drawTurn(turn, before, latest, shownAt) {
    const send = turn === this.last && this.canSpeak && ((text) => (notify(), this.send(text)));
    const waiting = turn.cards.find((card) => card.status === "pending");
    const replies = turn.replies.filter((reply) => !("retold" in reply.metadata));
    const card = waiting && shownAt.get(waiting.id) === turn && latest.get(waiting.id);
    const superseded = card?.status === "pending" && turn !== this.last;
    const select = () => this.select(turn);
    return h(
      `.turn.${isFlagged(turn) ? "flagged" : ""}`,
      { onclick: (event) => event.target.closest("button, form") || select() },
      turn.message !== null && said(turn.message, before),
      Boolean(before?.paused) !== turn.paused && h(".event", turn.paused ? "A person took over" : "Handed back"),
      replies.map((reply) => drawReply(reply, send)),
      card && reviewCard(superseded ? { ...card, status: "replaced" } : card, send, goingBack(turn)),
      h("button.number", { onclick: select, ariaLabel: `Inspect turn ${turn.number}` }, turn.number),
    );
  }

  drawSending() {
    const { text, id, preamble, failure } = this.sending;
    const dismiss = () => ((this.sending = null), this.draw());
    return h(
      ".sending",
      said(text, this.last),
      preamble && h(".bubble.muted", preamble),
      failure
        ? h(".callout.bad", h("p", failure), button("Retry", () => this.send(text, id)), button("Dismiss", dismiss, "quiet"))
        : h(".bubble.typing", { ariaLabel: "Working" }, h("i"), h("i"), h("i")),
    );
  }
}

/** The buttons to undo, to reopen and to restore a wording. */
const goingBack = (turn) =>
  turn.replies.flatMap((reply) => reply.buttons).filter(({ payload }) => /^\/CardButton\(.*, (previous|undo|reopen)\)/.test(payload));

function said(text, before) {
  const buttons = before?.replies.flatMap((reply) => reply.buttons) ?? [];
  const pressed = buttons.find(({ payload }) => payload === text || payload.startsWith(`${text} #q`));
  const [, action, value] = text.match(/^\/(Edit|Regenerate)Card\("?(.*?)"?\)$/s) ?? [];
  return h(".bubble.customer", { dir: "auto" }, pressed?.title ?? (action ? `${action}: ${value}` : text));
}

function drawReply(reply, send) {
  // A card has controls of its own.
  const buttons = reply.buttons.some(({ payload }) => payload.startsWith("/CardButton")) ? [] : reply.buttons;
  const press = ({ title, payload }) => h("button", { disabled: !send, onclick: () => send(payload) }, title);
  return [
    reply.text && h(`.bubble.${reply.source}`, { dir: "auto" }, reply.text),
    reply.image && h(".bubble.muted", `Image: ${reply.image}`),
    reply.custom && h(".bubble", tree(reply.custom)),
    buttons.length > 0 && h(".buttons", buttons.map(press)),
  ];
}
