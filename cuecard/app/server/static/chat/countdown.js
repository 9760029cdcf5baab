// In auto mode, the time until a card is accepted. It runs only while the card can be seen, and stops for
// good once the customer types. The server accepts nothing until it gets the tick.

import { button, h } from "../shared/dom.js";
import { waitingCard } from "./story.js";
import { worded } from "./turn.js";

const STEP_MS = 200;
const TICK_AGAIN_MS = 1000;

export class Countdown {
  #label = h("span", { role: "timer" });
  #running = null;
  #left = 0;
  #timer;

  /**
   * `isTyping` and `isAtEnd` ask the message box and the transcript. `paused` is called after a press of
   * Pause.
   */
  constructor(conversation, words, { isTyping, isAtEnd, paused }) {
    Object.assign(this, { conversation, words, isTyping, isAtEnd });
    const pause = (event) => {
      this.#pause();
      paused(event);
    };
    this.pauseButton = button(words.pause, pause, "quiet");
    this.element = h(".countdown.row", { hidden: true }, this.#label, this.pauseButton);
  }

  get #isPaused() {
    return this.conversation.memory.get("paused") === this.#running;
  }

  update() {
    const { last, turns } = this.conversation;
    const card = waitingCard(last);
    const running = card?.deadline ? `${card.id} ${card.deadline}` : null;
    if (running !== this.#running) {
      this.stop();
      this.#running = running;
      this.element.hidden = !running;
      if (!running) return;
      // Both times are the server's, so a wrong clock here does no harm.
      const began = turns.find((turn) => waitingCard(turn)?.deadline === card.deadline).at;
      this.#left = Date.parse(card.deadline) - Date.parse(began);
      this.#timer = setInterval(() => this.#step(), STEP_MS);
    }
    if (running) this.#show();
  }

  stop() {
    clearInterval(this.#timer);
  }

  #pause() {
    this.conversation.memory.set("paused", this.#running);
    this.#show();
  }

  async #step() {
    const { conversation } = this;
    if (this.isTyping() || conversation.memory.get("card")?.id === waitingCard(conversation.last)?.id)
      this.#pause();
    const isSeen =
      !document.hidden && this.element.offsetParent && this.isAtEnd() && conversation.state === "live";
    if (this.#isPaused || !isSeen) return;
    this.#left -= STEP_MS;
    this.#show();
    // A tick that comes early, or not at all, does nothing, and another follows.
    if (this.#left > 0 || -this.#left % TICK_AGAIN_MS >= STEP_MS) return;
    await conversation.act("POST", `${conversation.path}/tick`).catch(() => null);
  }

  #show() {
    const seconds = Math.max(0, Math.ceil(this.#left / 1000));
    this.#label.textContent = this.#isPaused ? this.words.paused : worded(this.words.countdown, { seconds });
    this.pauseButton.hidden = this.#isPaused;
  }
}
