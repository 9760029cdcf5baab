// A picture from the server, which can be zoomed and scrolled. As an image, an SVG can run no script.

import { button, fill, h } from "../shared/dom.js";
import { empty, http } from "./page.js";

const STEP = 1.25;
const [SMALLEST, LARGEST] = [0.1, 3];

/** A wide picture starts at the scale `atLeast`, and scrolls, since smaller text cannot be read. */
export function picture(path, alt, { legend, atLeast = 1 }) {
  const image = h("img.picture", { alt });
  const canvas = h(".canvas", { tabIndex: 0, role: "group", ariaLabel: alt });
  const size = h("span.muted.figure", { role: "status" });
  let scale = 1;

  /** The middle of what is in view stays there. */
  function zoom(wanted) {
    const before = scale;
    const [x, y] = [canvas.scrollLeft + canvas.clientWidth / 2, canvas.scrollTop + canvas.clientHeight / 2];
    scale = Math.min(Math.max(wanted, SMALLEST), LARGEST);
    image.style.width = `${image.naturalWidth * scale}px`;
    size.textContent = `${Math.round(scale * 100)}%`;
    canvas.scrollTo(
      (x * scale) / before - canvas.clientWidth / 2,
      (y * scale) / before - canvas.clientHeight / 2,
    );
  }

  const across = () => canvas.clientWidth / image.naturalWidth;

  async function load() {
    image.src = URL.createObjectURL(await (await http.request("GET", path)).blob());
    await image.decode();
    URL.revokeObjectURL(image.src);
    fill(canvas, image);
    zoom(Math.max(atLeast, Math.min(across(), 1.15)));
    canvas.scrollTo((canvas.scrollWidth - canvas.clientWidth) / 2, 0);
  }

  const show = () =>
    load().catch((error) => fill(canvas, empty("No picture", error.message, button("Try again", show))));
  const control = (text, ariaLabel, onclick) => h("button", { ariaLabel, onclick }, text);
  show();
  return h(
    ".viewer",
    h(
      ".row.zoom",
      legend ?? h("span"),
      size,
      control("−", "Zoom out", () => zoom(scale / STEP)),
      control("+", "Zoom in", () => zoom(scale * STEP)),
      button("Fit", () => zoom(Math.min(across(), canvas.clientHeight / image.naturalHeight))),
    ),
    canvas,
  );
}
