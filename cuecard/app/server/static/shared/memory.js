// JSON values that outlast a reload. Where a browser blocks storage, they last as long as the page.

export class Memory {
  #unstored = new Map();

  /** With "localStorage", other tabs share the values. */
  constructor(name, storage = "sessionStorage") {
    Object.assign(this, { name, storage });
  }

  get(key) {
    try {
      return (
        this.#unstored.get(key) ?? JSON.parse(window[this.storage].getItem(`cuecard ${this.name} ${key}`))
      );
    } catch {
      return null;
    }
  }

  /** Null forgets the value. */
  set(key, value) {
    const name = `cuecard ${this.name} ${key}`;
    this.#unstored.delete(key);
    try {
      if (value === null) window[this.storage].removeItem(name);
      else window[this.storage].setItem(name, JSON.stringify(value));
    } catch {
      this.#unstored.set(key, value);
    }
  }
}
