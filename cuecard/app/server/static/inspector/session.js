// The open session: its heading, what needs attention, its chat, and which of its turns is being inspected.

import { Chat } from "../chat/chat.js";
import { Conversation } from "../chat/conversation.js";
import { holderOf } from "../chat/story.js";
import { action, badge, button, fill, h, refill, tree } from "../shared/dom.js";
import { chooseCustomer, isTestSession } from "./begin.js";
import { refreshList, stateBadge } from "./list.js";
import { $, back, empty, go, http, link, nameOf, notify, place, sessionPath, shift, words } from "./page.js";
import { showRecord } from "./record.js";
import { Standing } from "./standing.js";
import { isFlagged } from "./summary.js";

const PROMPTS = {
  customer: "Write as the customer",
  person: "Reply as a person",
  null: "Take over to reply",
};

/** The conversations that were left with something still to send, by id. */
const sending = new Map();
let open = null;

export function showSession(assistant) {
  const { session, pane } = place();
  $("inbox-view").dataset.pane = session ? (pane ?? "chat") : "list";
  if (open && open.id === session && open.conversation.state !== "ended") return open.select();
  open?.close();
  open = session ? new OpenSession(session, assistant) : null;
  if (open) return open.refresh();
  const start = button("Start a test session", () => chooseCustomer(assistant), "primary");
  fill($("session"), empty(`Talk to ${assistant.name}`, assistant.description, start));
  return showRecord();
}

export const refreshSession = () => open?.refresh();

class OpenSession {
  #head = h(".head");
  #closing = new AbortController();
  #selected = null;

  constructor(id, assistant) {
    this.id = id;
    this.assistant = assistant;
    this.conversation = sending.get(id) ?? new Conversation(http, id, { isOperator: true });
    sending.delete(id);
    this.standing = new Standing(this.conversation, () => Promise.all([this.refresh(), refreshList(true)]));
    this.chat = new Chat(this.conversation, {
      ...assistant,
      voice: () => this.#voice,
      prompt: () => PROMPTS[this.#voice],
      margin: (turn) => this.#margin(turn),
    });
    this.chat.element.addEventListener("sent", () => place().turn && shift({ turn: null }));
    this.chat.element.onclick = (event) => this.#clicked(event.target);
    this.conversation.addEventListener("change", () => this.#draw(), { signal: this.#closing.signal });
    fill($("session"), this.#head, this.standing.element, this.chat.element);
    this.#draw();
    if (isTestSession(id) && matchMedia("(pointer: fine)").matches) this.chat.box.focus();
  }

  get #voice() {
    if (this.conversation.last?.paused) return "person";
    return isTestSession(this.id) ? "customer" : null;
  }

  /** A reply that fails after this stays with its own session, and the operator is told which. */
  close() {
    const { conversation, id } = this;
    this.#closing.abort();
    this.chat.close();
    if (!conversation.outbox.next || conversation.state === "ended") return;
    const name = nameOf(this.standing.found?.session ?? { id });
    const told = new AbortController();
    const check = () => {
      const { next } = conversation.outbox;
      if (next?.failure && sending.has(id)) {
        notify(
          `A reply to ${name} was not sent. `,
          link("", { session: id, turn: null, view: null }, false, "Open that session"),
        );
      }
      if (!next) sending.delete(id);
      if (next?.failure || !sending.has(id)) told.abort();
    };
    sending.set(id, conversation);
    conversation.addEventListener("change", check, { signal: told.signal });
    check();
  }

  async refresh() {
    if (this.conversation.state === "ended") return;
    try {
      await this.standing.refresh();
    } catch (error) {
      if (error.code !== "not_found") throw error;
      this.conversation.end(error);
    }
    if (!this.#closing.signal.aborted) this.#draw();
  }

  #draw() {
    const { state, turns, isLoaded, cause } = this.conversation;
    if (state === "ended") return this.#gone(cause);
    const session = this.standing.found?.session;
    // Nobody can take over until a turn that waits has been answered.
    const holder = isLoaded && !this.standing.found?.approvals.length && holderOf(turns);
    const change = (label, verb, kind) => action(label, () => this.#change(verb), kind);
    refill(this.#head, [session?.id, session?.customer, holder, place().shelf, place().q], () => [
      back("Inbox", { session: null, turn: null, pane: null }, "list"),
      h("h2", { title: this.id }, session && nameOf(session)),
      stateBadge(holder),
      holder &&
        holder !== "person" &&
        change("Take over", "take-over", holder === "waiting" ? "primary" : ""),
      holder && holder !== "assistant" && change("Hand back", "hand-back"),
    ]);
    this.standing.draw();
    for (const turn of turns) this.#drawReports(turn);
    this.select();
  }

  #gone(cause) {
    const why = cause.code === "not_found" ? "It has been deleted, or the address is wrong." : cause.message;
    const onward = button(
      "Back to the inbox",
      () => go({ session: null, turn: null, pane: null }),
      "primary",
    );
    $("inbox-view").dataset.pane = "chat";
    fill($("session"), empty("This session cannot be opened", why, onward));
    showRecord();
  }

  async #change(verb) {
    await this.conversation.act("POST", `${sessionPath(this.id)}/${verb}`);
    this.chat.scroller.toEnd();
    shift({ turn: null });
    (this.chat.box.disabled ? this.chat.scroller.log : this.chat.box).focus();
    await refreshList(true);
  }

  /** The last turn has no number in the address, so the record follows the chat. */
  #inspect(turn, changes) {
    (changes?.pane && !place().pane ? go : shift)({
      turn: turn !== this.conversation.last && turn.number,
      ...changes,
    });
  }

  #clicked(target) {
    const element = !target.closest("button, a, form, details") && target.closest(".turn");
    const turn =
      element && this.conversation.turns.find(({ number }) => this.chat.elementOf(number) === element);
    if (turn) this.#inspect(turn);
  }

  #margin(turn) {
    const number = button(
      turn.number,
      () => this.#inspect(turn, { pane: "record" }),
      `number.${isFlagged(turn) ? "bad" : ""}`,
    );
    number.ariaLabel = `Inspect turn ${turn.number}`;
    const custom = turn.replies
      .filter((reply) => reply.custom)
      .map((reply) => h(".bubble", tree(reply.custom)));
    return [custom, number, h(".reports")];
  }

  #drawReports(turn) {
    const element = this.chat.elementOf(turn.number)?.lastElementChild;
    const rated = this.standing.reportsOn(turn).find((report) => report.trigger === "rating");
    if (!element || !(rated || element.firstChild)) return;
    refill(
      element,
      rated ?? null,
      () =>
        rated && [
          rated.good ? badge("Rated well", "good") : badge("Rated badly", "bad"),
          words(rated.comment),
        ],
    );
  }

  select() {
    const { turns, last, isLoaded, state } = this.conversation;
    if (!isLoaded || state === "ended") return showRecord();
    const at = turns.findIndex((turn) => String(turn.number) === place().turn);
    const turn = turns[at] ?? last;
    const element = this.chat.elementOf(turn?.number);
    if (element !== this.#selected) {
      const isRestored = !this.#selected && this.chat.scroller.place !== null;
      this.#selected?.removeAttribute("aria-current");
      element?.setAttribute("aria-current", "true");
      if (at >= 0 && !isRestored) this.chat.scroller.reveal(element);
      this.#selected = element;
    }
    const step = (by) => {
      const other = turns[turns.indexOf(turn) + by];
      return other && (() => this.#inspect(other));
    };
    const reports = turn && this.standing.reportsOn(turn);
    return showRecord(
      turn && {
        session: this.id,
        assistant: this.assistant,
        turn,
        reports,
        previous: step(-1),
        next: step(1),
      },
    );
  }
}
