// A thumbs up or down on a turn, and a comment to go with it.

import { button, fill, form, h, iconButton } from "../shared/dom.js";
import { retrying } from "../shared/http.js";

const LONGEST_COMMENT = 2000;

export function rating(conversation, turn, words) {
  const key = `rating ${turn.number} ${turn.at}`;
  const thumb = (name) => iconButton(name, words[name], () => choose(name === "good"));
  const [up, down] = [thumb("good"), thumb("bad")];
  const [status, more] = [h("span.muted", { role: "status" }), h(".comment")];
  const element = h(".rating", up, down, status, more);
  let sending = Promise.resolve();

  function mark(good) {
    up.ariaPressed = String(good === true);
    down.ariaPressed = String(good === false);
  }

  /** One after another, so that the last choice is the one that stands. Gives whether it was stored. */
  function send(good, comment) {
    const path = `${conversation.path}/turns/${turn.number}/rating`;
    const put = () => retrying(() => conversation.http.call("PUT", path, { good, comment }), 2);
    const stored = () => {
      conversation.memory.set(key, good);
      status.textContent = words.thanks;
      return true;
    };
    const failed = () => {
      mark(conversation.memory.get(key));
      status.textContent = words.failed;
      return false;
    };
    mark(good);
    return (sending = sending.then(put).then(stored, failed));
  }

  function choose(good) {
    const input = h("input", {
      ariaLabel: words.comment,
      placeholder: words.comment,
      maxLength: LONGEST_COMMENT,
    });
    const close = () => {
      fill(more);
      (good ? up : down).focus();
    };
    const submit = async () => (await send(good, input.value.trim() || null)) && close();
    fill(more, form(submit, input, h("button", words.send), button(words.cancel, close, "quiet")));
    more.scrollIntoView({ block: "nearest" });
    send(good);
  }

  mark(conversation.memory.get(key));
  return element;
}
