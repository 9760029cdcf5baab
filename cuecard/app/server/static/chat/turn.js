// The bubbles, buttons and final form of one turn.

import { action, asText, h, tree, unseen } from "../shared/dom.js";
import { isCardButton } from "./story.js";

export const worded = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);

/** A value for a customer's eyes, who knows nothing of `true` and `null`. */
export const shown = (value, words) =>
  tree(value, (single) =>
    typeof single === "boolean" ? words[single ? "yes" : "no"] : asText(single ?? "–"),
  );

export const customerBubble = (text, { words }) =>
  h(".bubble.customer", { dir: "auto" }, unseen(`${words.customer}: `), text);

/** Without `press`, the buttons belong to an earlier question. */
export function replyBubbles(reply, { words, name }, press) {
  const speaker = reply.source === "human" ? h("b.speaker", words.person, unseen(": ")) : unseen(`${name}: `);
  const choice = ({ title, payload }) =>
    press ? action(title, (event) => press(payload, event)) : h("button", { disabled: true }, title);
  const buttons = reply.buttons.filter((button) => !isCardButton(button));
  return [
    reply.text && h(`.bubble.${reply.source}`, { dir: "auto" }, speaker, reply.text),
    reply.image && h(".bubble", imageLink(reply.image, words)),
    buttons.length > 0 && h(".buttons", buttons.map(choice)),
  ];
}

/** A link, since showing the image would tell its host who is reading. */
const imageLink = (href, words) =>
  /^https?:\/\//i.test(href) ? h("a", { href, target: "_blank", rel: "noreferrer" }, words.image) : href;

export const finalForm = (rows, { words }) =>
  rows.length > 0 &&
  h(
    ".card.form",
    { role: "group", ariaLabel: words.form },
    h("b", words.form),
    h(
      "dl",
      rows.map(({ label, value }) => [h("dt", label), h("dd", shown(value, words))]),
    ),
  );
