// The transcript follows its end, unless the reader has scrolled up. Then it keeps their place, even over a
// reload.

import { button, h } from "../shared/dom.js";

const NEAR_PX = 24;

export class Scroller {
  #top = 0;

  constructor(content, memory, words) {
    this.memory = memory;
    /** Null while it follows the end. */
    this.place = memory.get("place");
    // New replies are announced once, from elsewhere. A live log would read each redrawn turn again.
    this.log = h(
      ".log",
      { role: "log", ariaLive: "off", ariaLabel: words.conversation, tabIndex: 0 },
      content,
    );
    this.log.onscroll = () => this.#scrolled();
    this.newer = button(
      words.newer,
      () => {
        this.toEnd();
        this.log.focus();
      },
      "newer.primary",
    );
    this.newer.hidden = true;
    this.element = h(".transcript", this.log, this.newer);
    this.sizes = new ResizeObserver(() => this.settle());
    for (const element of [this.log, content]) this.sizes.observe(element);
  }

  settle() {
    this.log.scrollTop = this.place ?? this.log.scrollHeight;
    this.#top = this.log.scrollTop;
  }

  toEnd() {
    this.#keep(null);
    this.settle();
  }

  reveal(element) {
    element.scrollIntoView({ block: "nearest" });
    this.#scrolled();
  }

  /** Something has been added at the end. */
  grew() {
    this.newer.hidden = this.place === null;
  }

  #scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.log;
    if (scrollTop === this.#top || !clientHeight) return;
    if (scrollHeight - scrollTop - clientHeight < NEAR_PX) this.#keep(null);
    else if (scrollTop < this.#top || this.place !== null) this.#keep(scrollTop);
    this.#top = scrollTop;
  }

  #keep(place) {
    this.place = place;
    this.memory.set("place", place);
    if (place === null) this.newer.hidden = true;
  }
}
