// The chat component, which the widget and the inspector share.

import { button, fill, form, h, icon, refill, unseen } from "../shared/dom.js";
import { reviewCard } from "./card.js";
import { Countdown } from "./countdown.js";
import { Progress } from "./progress.js";
import { rating } from "./rating.js";
import { Scroller } from "./scroller.js";
import { buttonsOf, scenes, spoken, waitingCard } from "./story.js";
import { customerBubble, finalForm, replyBubbles, worded } from "./turn.js";

const FORGET_ANNOUNCEMENT_MS = 10_000;

export class Chat {
  /** Each turn's element by its number, with what it was drawn from. */
  #drawn = new Map();
  #turns = h(".turns");
  #unsent = h(".unsent");
  #status = h("p.status", { role: "status" });
  #announcer = h(".unseen", { ariaLive: "polite" });
  #closing = new AbortController();

  /**
   * The options are `name`, `words` and `cards` (whether the assistant has any), and these functions:
   * `voice()` gives "customer", "person" or null: as whom this page may write now.
   * `prompt()` gives the message box's label. `margin(turn)` gives what is added to a turn, in place of a
   * rating.
   */
  constructor(conversation, options) {
    const { memory } = conversation;
    const { words } = options;
    this.conversation = conversation;
    this.options = { voice: () => "customer", prompt: () => words.message, ...options };
    this.box = h("textarea", {
      rows: 1,
      dir: "auto",
      enterKeyHint: "send",
      value: memory.get("draft") ?? "",
    });
    this.box.oninput = () => memory.set("draft", this.box.value || null);
    this.box.onkeydown = (event) => this.#key(event);
    this.sendButton = h("button.icon.primary", { ariaLabel: words.send, title: words.send }, icon("send"));
    this.composer = form(() => this.#submit(), this.box, this.sendButton);
    this.composer.className = "composer";
    this.scroller = new Scroller(h(".lines", this.#turns, this.#unsent), memory, words);
    this.progress = new Progress(conversation, words, options.cards && ((mode) => this.#setMode(mode)));
    this.countdown = new Countdown(conversation, words, {
      isTyping: () => this.box.value !== "",
      isAtEnd: () => this.scroller.place === null,
      paused: (event) => this.#focusAfter(event),
    });
    this.element = h(
      ".chat",
      this.scroller.element,
      this.#status,
      this.progress.element,
      this.composer,
      this.#announcer,
    );

    const { signal } = this.#closing;
    conversation.addEventListener("change", () => this.draw(), { signal });
    conversation.addEventListener("turn", ({ detail }) => this.#announce(detail), { signal });
    // A browser has only a few connections to each server, so a hidden tab gives its own up.
    const listen = () => (document.hidden ? conversation.rest() : conversation.follow());
    document.addEventListener("visibilitychange", listen, { signal });
    addEventListener("online", listen, { signal });
    listen();
    this.draw();
  }

  /** Whatever is still in the outbox goes on being sent. */
  close() {
    this.#closing.abort();
    this.conversation.rest();
    this.countdown.stop();
    this.scroller.sizes.disconnect();
  }

  get #voice() {
    return this.conversation.state === "ended" ? null : this.options.voice();
  }

  elementOf(number) {
    return this.#drawn.get(number)?.element;
  }

  draw() {
    const { state, isLoaded } = this.conversation;
    const { words, prompt } = this.options;
    if (isLoaded) this.#drawTurns();
    this.#drawUnsent();
    this.progress.update(this.#voice === "customer");
    this.countdown.update();
    refill(this.#status, state, () => state === "offline" && words.offline);
    this.box.placeholder = this.box.ariaLabel = prompt();
    this.box.disabled = this.sendButton.disabled = !this.#voice;
  }

  #drawTurns() {
    const { turns, asking, outbox } = this.conversation;
    const mayPress = this.#voice === "customer" && !outbox.entries.length;
    // A rewind empties the conversation before its turns come again.
    if (!turns.length) {
      this.#drawn.clear();
      fill(this.#turns);
    }
    for (const scene of scenes(turns)) {
      const { turn } = scene;
      const isLive = mayPress && turn === asking;
      const look = [turn.replies, isLive, scene.card?.status];
      const old = this.#drawn.get(turn.number) ?? this.#add(turn);
      if (look.some((part, index) => part !== old.look[index])) fill(old.said, this.#scene(scene, isLive));
      old.look = look;
    }
  }

  #add(turn) {
    const { margin, words } = this.options;
    const isRated = turn.message !== null && turn.replies.length > 0;
    const said = h(".said");
    const element = h(
      ".turn",
      said,
      margin ? margin(turn) : isRated && rating(this.conversation, turn, words),
    );
    this.#turns.append(element);
    return this.#drawn.set(turn.number, { element, said, look: [] }).get(turn.number);
  }

  #scene({ turn, answers, holder, card }, isLive) {
    const { options } = this;
    const press = isLive && ((payload, event) => this.#press(payload, event));
    const controls = press &&
      card?.status === "pending" && {
        press,
        memory: this.conversation.memory,
        countdown: this.countdown.element,
      };
    const event = holder && h("p.event", worded(options.words[`now_${holder}`], options));
    return [
      turn.message !== null && customerBubble(spoken(turn.message, answers, options.words), options),
      holder !== "waiting" && event,
      turn.replies
        .filter((reply) => !("retold" in reply.metadata))
        .map((reply) => replyBubbles(reply, options, press)),
      holder === "waiting" && event,
      card && reviewCard(card, options, controls),
      finalForm(turn.form, options),
    ];
  }

  #drawUnsent() {
    const { outbox, last, isLoaded, state } = this.conversation;
    const { next, entries } = outbox;
    const isAnswering = next?.voice === "customer" && !next.failure && !last?.paused;
    const isTyping = state !== "ended" && (isAnswering || (!isLoaded && state === "loading"));
    const typing = () =>
      h(".bubble.typing", h("i"), h("i"), h("i"), unseen(worded(this.options.words.typing, this.options)));
    refill(this.#unsent, [entries, isTyping], () => [
      entries.map((entry) => this.#entry(entry)),
      isTyping && typing(),
    ]);
  }

  #entry(entry) {
    const { options, conversation } = this;
    const { voice, text, preamble, answer, failure } = entry;
    const said = (reply) => replyBubbles({ buttons: [], source: "template", ...reply }, options);
    const after = (run) => (event) => {
      run();
      this.#focusAfter(event);
    };
    return [
      voice === "person"
        ? said({ text, source: "human" })
        : customerBubble(spoken(text, conversation.asking, options.words), options),
      voice === "customer" && (answer?.replies ?? [{ text: preamble }]).map(said),
      failure &&
        h(
          ".callout.bad",
          { role: "alert" },
          h("span", options.words[failure.code === "too_large" ? "too_long" : "failed"]),
          conversation.state !== "ended" &&
            button(
              options.words.retry,
              after(() => conversation.outbox.retry()),
            ),
          button(
            options.words.discard,
            after(() => this.#takeBack(entry)),
            "quiet",
          ),
        ),
    ];
  }

  /** The words return to an empty box, to be changed or sent another time. */
  #takeBack(entry) {
    if (spoken(entry.text, this.conversation.asking, this.options.words) === entry.text)
      this.box.value ||= entry.text;
    this.box.oninput();
    this.conversation.outbox.discard(entry);
  }

  #announce(turn) {
    const { words, name } = this.options;
    const card = turn.replies.length > 0 && waitingCard(turn);
    const lines = [
      this.options.margin && turn.message && `${words.customer}: ${turn.message}`,
      turn.replies.map(({ source, text }) => `${source === "human" ? words.person : name}: ${text}`),
      card && card.title,
      buttonsOf(turn)
        .map(({ title }) => title)
        .join(", "),
    ];
    const announcement = h("p", lines.flat().filter(Boolean).join("\n"));
    this.#announcer.append(announcement);
    setTimeout(() => announcement.remove(), FORGET_ANNOUNCEMENT_MS);
    if (turn.replies.length || turn.message !== null) this.scroller.grew();
  }

  #key(event) {
    // While Chinese or Japanese is being composed, Enter belongs to the input method. Safari tells that only
    // by 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    this.composer.requestSubmit();
  }

  #submit() {
    if (!this.box.value.trim() || !this.#voice) return;
    this.#send(this.#voice, this.box.value.trim());
    this.box.value = "";
    this.box.oninput();
  }

  #press(payload, event) {
    this.#focusAfter(event);
    this.#send("customer", payload);
  }

  #send(voice, text) {
    this.conversation.outbox.add(voice, text);
    this.scroller.toEnd();
    this.element.dispatchEvent(new Event("sent"));
  }

  /**
   * The pressed button is about to go. After a tap, focusing the box would raise a keyboard over the answer.
   */
  #focusAfter(event) {
    if (event?.pointerType !== "touch") this.box.focus();
  }

  async #setMode(mode) {
    const { conversation, options } = this;
    const failed = () => fill(this.#status, options.words.failed);
    await conversation
      .act("PUT", `${conversation.path}/review`, { mode })
      .then(() => fill(this.#status), failed);
  }
}
