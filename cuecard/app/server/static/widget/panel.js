// The widget's window: its heading, and either the chat or the reason that there is none.

import { Chat } from "../chat/chat.js";
import { Conversation } from "../chat/conversation.js";
import { button, fill, h, iconButton } from "../shared/dom.js";
import { Http, retrying } from "../shared/http.js";

/** It fires `turn` for each turn that is news, and `change` when the conversation has changed. */
export class Panel extends EventTarget {
  #notice = h(".notice", { role: "alert" });
  #body = h(".body");
  #connecting = null;

  /** `close` is given unless the panel is the whole page. */
  constructor(base, identity, settings, close) {
    super();
    const { words, name } = settings;
    const http = new Http(
      base,
      () => identity.token(),
      () => identity.renew?.(),
    );
    Object.assign(this, { identity, settings, http });
    const restart = () => confirm(words.restart_confirm) && this.#restart();
    const heading = h(
      ".heading",
      h(close ? "h2" : "h1", name),
      identity.isGuest && iconButton("restart", words.restart, restart),
      close && iconButton("close", words.close, close),
    );
    this.parts = [heading, this.#body, this.#notice];
  }

  /** Does nothing if the chat is there or on its way. */
  connect() {
    return (this.#connecting ??= this.#connect());
  }

  focus() {
    // On a phone, a keyboard would cover the conversation.
    if (matchMedia("(pointer: fine)").matches) this.chat?.box.focus();
  }

  async #connect() {
    const { words } = this.settings;
    fill(this.#notice);
    try {
      this.#show(new Conversation(this.http, await this.identity.open()));
    } catch (error) {
      this.#tell(error.code === "forbidden" ? words.sign_in : words.unavailable, words.retry, () =>
        this.#reconnect(),
      );
    }
  }

  #show(conversation) {
    this.chat?.close();
    this.chat = new Chat(conversation, this.settings);
    fill(this.#body, this.chat.element);
    let state = conversation.state;
    conversation.addEventListener("turn", ({ detail }) =>
      this.dispatchEvent(new CustomEvent("turn", { detail })),
    );
    conversation.addEventListener("change", () => {
      if (conversation !== this.chat.conversation) return;
      this.dispatchEvent(new Event("change"));
      if (state === conversation.state) return;
      state = conversation.state;
      if (state === "ended") this.#ended(conversation);
      if (state === "live" && !conversation.last) this.#greet(conversation);
    });
  }

  /** If the greeting fails, the customer can still write first. */
  #greet(conversation) {
    retrying(() => conversation.act("POST", `${conversation.path}/start`)).catch(() => null);
  }

  #ended(conversation) {
    const { words } = this.settings;
    if (this.identity.isGuest) return this.#tell(words.ended, words.restart, () => this.#restart());
    if (!this.identity.isRenewable) return this.#tell(words.ended);
    // The site may have a new session by now. But one that never worked would only fail again.
    return conversation.isLoaded
      ? this.#reconnect()
      : this.#tell(words.ended, words.retry, () => this.#reconnect());
  }

  #restart() {
    this.identity.forget(this.chat?.conversation.id);
    return this.#reconnect();
  }

  async #reconnect() {
    const hadFocus = this.#body.parentElement.matches(":focus-within");
    this.#connecting = null;
    await this.connect();
    if (hadFocus) this.focus();
  }

  #tell(text, label, onward) {
    fill(this.#notice, h("p", text), label && button(label, onward, "primary"));
  }
}
