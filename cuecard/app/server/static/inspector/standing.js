// What an operator has to decide in a session: approvals, writes of unknown outcome, and concerns to clear.

import { action, button, form, h, refill, tree } from "../shared/dom.js";
import { code, CONCERNS, http, sessionPath, shift, words } from "./page.js";

const TRIGGERS = { rated_badly: "rating", disputed: "disputed", asked_again: "asked_again" };

export class Standing {
  element = h(".standing", { role: "group", ariaLabel: "Needs attention" });
  found = null;
  /** Each part is drawn apart, so that a new concern does not wipe what is being typed. */
  #parts = [h("div"), h("div"), h("div")];
  #requests = 0;

  /** `decided` is called after any decision. */
  constructor(conversation, decided) {
    Object.assign(this, { conversation, decided, path: sessionPath(conversation.id) });
    this.element.append(...this.#parts);
  }

  async refresh() {
    const request = ++this.#requests;
    const found = await http.call("GET", `${this.path}/standing`);
    if (request === this.#requests) this.found = found;
  }

  reportsOn(turn) {
    return this.found?.reports.filter((report) => report.turn === turn.number) ?? [];
  }

  draw() {
    if (!this.found || !this.conversation.isLoaded) return;
    const { approvals, unsettled, concerns } = this.found;
    const kinds = [...Map.groupBy(concerns, ({ kind }) => kind).values()];
    const details = kinds.map((alike) => this.#detail(alike.at(-1)));
    refill(this.#parts[0], approvals, () => approvals.length > 0 && this.#approval(approvals));
    refill(this.#parts[1], unsettled, () => unsettled.map((write) => this.#unsettled(write)));
    refill(this.#parts[2], [kinds, details], () =>
      kinds.map((alike, at) => this.#concern(alike, details[at])),
    );
  }

  async #decide(verb, body) {
    await this.conversation.act("POST", `${this.path}/${verb}`, body).finally(this.decided);
  }

  #approval(values) {
    const answer = (label, value, kind) => action(label, () => this.#decide("resume", { value }), kind);
    const input = h("input", { required: true });
    const other = form(
      () => this.#decide("resume", { value: jsonOrText(input.value) }),
      h("label", "Text or JSON", input),
      h("button", "Answer"),
    );
    return h(
      ".callout.warn.decision",
      h("b", "A turn waits for approval"),
      values.map((value) => tree(value)),
      h(".buttons", answer("Approve", true, "primary"), answer("Decline", false)),
      h("details", h("summary", "Another answer"), other),
    );
  }

  #unsettled({ id, tool, args, at }) {
    const input = h("input", { dir: "auto" });
    const settle = (label, happened) =>
      action(label, () => this.#decide("settle", { write: id, happened, text: input.value.trim() || null }));
    return h(
      ".callout.bad.decision",
      h("b", "Did ", code(tool), " take effect?"),
      h(
        "p",
        `It was called on ${new Date(at).toLocaleString()}, with no clear answer. `,
        "Check, and the customer will be told.",
      ),
      tree({ ...args, "idempotency key": id }),
      h("label", "Your own words for the customer (optional)", input),
      h(".buttons", settle("It took effect", true), settle("It did not", false)),
    );
  }

  /** All concerns of one kind, shown by the latest. */
  #concern(alike, detail) {
    const { kind, turn } = alike.at(-1);
    return h(
      ".callout.bad.concern",
      h("span", h("b", CONCERNS[kind], alike.length > 1 && ` ×${alike.length}`), " ", words(detail)),
      button(`Turn ${turn}`, () => shift({ turn }), "quiet"),
      action("Clear", () => this.#decide("clear", alike)),
    );
  }

  #detail({ turn: number, kind }) {
    const turn = this.conversation.turns.find((each) => each.number === number);
    if (kind in TRIGGERS)
      return this.reportsOn({ number }).find(({ trigger }) => trigger === TRIGGERS[kind])?.comment;
    return { stuck: turn?.message, error: turn?.errors[0], flagged: turn?.flags[0] }[kind];
  }
}

function jsonOrText(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
