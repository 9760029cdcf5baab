// Whose session the widget shows. Each kind has `open()`, which gives the session's id, and `token()`.

import { Failure, Http, retrying } from "../shared/http.js";
import { Memory } from "../shared/memory.js";

const RENEWAL_CHECK_MS = 30_000;

export function identityOf(base, { session, token, sessionUrl }, locale) {
  if (sessionUrl) return new Fetched(sessionUrl);
  return session && token ? new Given(session, token) : new Guest(base, locale);
}

/** A visitor whom nobody has identified. The browser keeps the session, and its tabs share it. */
class Guest {
  isGuest = true;

  constructor(base, locale) {
    Object.assign(this, { base, locale, memory: new Memory(base.href, "localStorage") });
    setInterval(() => this.#renew(), RENEWAL_CHECK_MS);
  }

  get hasSession() {
    return this.memory.get("guest")?.expires > Date.now();
  }

  /** Another tab may have renewed the token, or begun another session. */
  token() {
    const kept = this.memory.get("guest");
    if (kept?.id === this.session.id) this.session = kept;
    return this.session.token;
  }

  async open() {
    if (!this.hasSession) await retrying(() => this.#request("sessions", { locale: this.locale }));
    this.session = this.memory.get("guest");
    await this.#renew();
    return this.session.id;
  }

  /** `id` is the session to leave, in case another tab has left it already. */
  forget(id) {
    if (this.memory.get("guest")?.id === id) this.memory.set("guest", null);
  }

  /** Halfway through the token's life. After a failure, the next check tries again. */
  async #renew() {
    const kept = this.memory.get("guest");
    if (document.hidden || !kept || kept.id !== this.session?.id || Date.now() < kept.renews) return;
    await this.#request(`sessions/${kept.id}/token`, undefined, kept.token).catch(() => null);
  }

  async #request(path, body, secret) {
    const response = await new Http(this.base, () => secret).request("POST", path, { body });
    const { id, token, expires } = await response.json();
    // By the server's clock, since this one may be wrong.
    const life = Date.parse(expires) - (Date.parse(response.headers.get("Date")) || Date.now());
    this.memory.set("guest", { id, token, expires: Date.now() + life, renews: Date.now() + life / 2 });
  }
}

/** A session that the site's back end has put into the page. */
class Given {
  hasSession = true;

  constructor(id, token) {
    this.open = async () => id;
    this.token = () => token;
  }
}

/**
 * A session that the site's back end gives on request. It is never stored, so it ends with the site's sign-
 * in.
 */
class Fetched {
  isRenewable = true;
  #renewing = null;

  constructor(url) {
    this.url = url;
  }

  token() {
    return this.session.token;
  }

  /** Requests that are refused together share one new token, since each new one ends the last. */
  renew() {
    return (this.#renewing ??= this.open()
      .catch(() => null)
      .finally(() => (this.#renewing = null)));
  }

  async open() {
    const response = await fetch(this.url, { method: "POST" });
    if (!response.ok) throw new Failure([401, 403].includes(response.status) ? { error: "forbidden" } : {});
    this.session = await response.json();
    return this.session.id;
  }
}
