// Puts the widget on a page. It lives in a shadow root, so the page's styles and its own do not meet.

import { worded } from "../chat/turn.js";
import { h, icon } from "../shared/dom.js";
import { Http, retrying } from "../shared/http.js";
import { Memory } from "../shared/memory.js";
import { identityOf } from "./identity.js";
import { Panel } from "./panel.js";

const STYLES = ["shared/base.css", "chat/chat.css", "widget/widget.css"];
const PHONE = "(max-width: 520px), (max-height: 480px)";

/** `given` holds the `data-` attributes of the script's tag. */
export async function mount(base, given) {
  const isPage = "page" in given;
  const options = isPage ? fromAddress(base) : given;
  const locale = options.locale ?? ((!isPage && document.documentElement.lang) || navigator.language);
  const query = new URLSearchParams({ locale: locale.slice(0, 35) });
  const offline = isPage ? document.getElementById("offline") : null;
  const fetchSettings = () =>
    new Http(base).call("GET", `widget.json?${query}`).catch((error) => {
      offline?.removeAttribute("hidden");
      throw error;
    });
  const settings = await retrying(fetchSettings, Infinity);
  offline?.remove();
  if (!document.body) await new Promise((ready) => addEventListener("DOMContentLoaded", ready));

  const host = h("cuecard-chat", { lang: settings.language });
  host.dataset.theme = options.theme ?? (isPage ? "auto" : "light");
  host.dataset.side = options.side ?? "right";
  const root = host.attachShadow({ mode: "open" });
  document.body.append(host);
  await Promise.all(STYLES.map((name) => addStyle(root, new URL(`static/${name}`, base))));

  const identity = identityOf(base, options, settings.locale);
  const panel = isPage ? wholePage(root, base, identity, settings) : corner(root, base, identity, settings);
  panel.addEventListener("turn", ({ detail }) =>
    host.dispatchEvent(new CustomEvent("cuecard:turn", { detail, bubbles: true })),
  );
}

const addStyle = (root, href) =>
  new Promise((onload, onerror) =>
    root.append(h("link", { rel: "stylesheet", href, crossOrigin: "", onload, onerror })),
  );

/** The options after the `#` of /chat. They leave the address, since a token may be among them. */
function fromAddress(base) {
  const memory = new Memory(base.href);
  const { session, token, locale, theme } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (location.hash) memory.set("options", { session, token, locale, theme });
  history.replaceState(null, "", location.pathname);
  addEventListener("hashchange", () => location.reload());
  return memory.get("options") ?? {};
}

function wholePage(root, base, identity, settings) {
  const panel = new Panel(base, identity, settings);
  document.title = settings.name;
  document.documentElement.lang = settings.language;
  root.append(h("main.page", h(".panel", panel.parts)));
  panel.connect().then(() => panel.focus());
  return panel;
}

/** A button in the page's corner. No session is created until it is pressed. */
function corner(root, base, identity, settings) {
  const { words } = settings;
  const [memory, allTabs] = [new Memory(base.href), new Memory(base.href, "localStorage")];
  const panel = new Panel(base, identity, settings, close);
  const count = h("span.count", { ariaHidden: "true" });
  const launcher = h("button.launcher", { onclick: open, ariaHasPopup: "dialog" }, icon("chat"), count);
  const dialog = h("dialog.panel", { ariaLabel: settings.name, onclose: update }, panel.parts);

  async function open() {
    // On a phone it covers the page, so the keyboard and a screen reader must stay inside it.
    if (!dialog.open) dialog[matchMedia(PHONE).matches ? "showModal" : "show"]();
    update();
    await panel.connect();
    panel.focus();
  }

  function close() {
    dialog.close();
    update();
    launcher.focus();
  }

  function update() {
    const { conversation } = panel.chat ?? {};
    const spoken = conversation?.turns.filter((turn) => turn.replies.length).map((turn) => turn.number) ?? [];
    if (dialog.open && spoken.length) allTabs.set("read", { [conversation.id]: spoken.at(-1) });
    const last = allTabs.get("read")?.[conversation?.id] ?? 0;
    const unread = spoken.filter((number) => number > last).length;
    count.textContent = unread || "";
    launcher.hidden = dialog.open;
    launcher.ariaLabel =
      worded(words.open, settings) + (unread ? `. ${worded(words.unread, { count: unread })}` : "");
    if (dialog.open || memory.get("open")) memory.set("open", dialog.open);
  }

  dialog.onkeydown = (event) => {
    // The page's own shortcuts must not hear what is typed here.
    event.stopPropagation();
    if (event.key === "Escape" && !event.isComposing) close();
  };
  root.append(launcher, dialog);
  Object.assign(root.host, { open, close });
  panel.addEventListener("change", update);
  const wasOpen = memory.get("open");
  if (wasOpen && matchMedia(PHONE).matches) open();
  // Unlike `show`, this leaves the focus on the page that has just loaded.
  else dialog.open = Boolean(wasOpen);
  update();
  if (identity.hasSession || dialog.open || (identity.isRenewable && wasOpen !== null)) panel.connect();
  return panel;
}
