// Writes a JavaScript value as JSON text, refusing whatever JSON.stringify would silently change or drop.

const MAX_DEPTH = 64;
export const MAX_LENGTH = 1_000_000;

/**
 * Gives "=" and the JSON, or "?" and the reason there is none, worded to follow its subject.
 * @param {unknown} value
 * @param {boolean} [anyInteger] schemas name bounds such as 2^63, which no argument may reach
 */
export function encode(value, anyInteger = false) {
  try {
    return `=${new Writer(anyInteger).write(value)}`;
  } catch (error) {
    return error instanceof Unencodable ? `?${error.message}` : `?could not be read (${messageOf(error)})`;
  }
}

class Unencodable extends Error {}

/** Prototype.js gives all arrays, text and numbers a `toJSON` that returns JSON text. That one must not be used. @param {any} item */
function hasOwnJsonForm(item) {
  if (typeof item?.toJSON !== "function" || item.toJSON === /** @type {any} */ (Array.prototype).toJSON) return false;
  return typeof item === "object" || typeof item === "bigint";
}

/** Writes one value. It tracks the path to the present part, so that a refusal can name the place. */
class Writer {
  /** @type {(string | number)[]} */
  #path = [];
  #room = MAX_LENGTH;
  #anyInteger;

  /** @param {boolean} anyInteger */
  constructor(anyInteger) {
    this.#anyInteger = anyInteger;
  }

  /** @param {any} item @returns {string} */
  write(item) {
    this.#spend(1);
    if (item instanceof Date && Number.isNaN(item.getTime())) throw this.#refusal("an invalid Date");
    if (hasOwnJsonForm(item)) item = item.toJSON();
    if (item === undefined || item === null) return "null";
    if (typeof item === "string") return this.#text(item);
    if (typeof item === "boolean") return String(item);
    if (typeof item === "number" || typeof item === "bigint") return this.#number(item);
    if (this.#path.length >= MAX_DEPTH) {
      throw new Unencodable(`is nested more than ${MAX_DEPTH} levels deep, or is circular`);
    }
    return Array.isArray(item) ? this.#array(item) : this.#object(item);
  }

  /** @param {string} text */
  #text(text) {
    this.#spend(text.length);
    return JSON.stringify(text.toWellFormed());
  }

  /** @param {number | bigint} number */
  #number(number) {
    const text = String(number);
    if (typeof number === "number" && !Number.isFinite(number)) throw this.#refusal(`the number ${text}`);
    if (!this.#anyInteger && Math.abs(Number(number)) > Number.MAX_SAFE_INTEGER && !text.includes("e")) {
      throw this.#refusal(`the integer ${text.slice(0, 40)}`, "which JavaScript could round; write it as a string");
    }
    return text;
  }

  /** A loop, since old libraries replace `Array.from`, and `map` skips holes. @param {unknown[]} items */
  #array(items) {
    let members = "";
    for (let index = 0; index < items.length; index++) members += `,${this.#child(index, items[index])}`;
    return `[${members.slice(1)}]`;
  }

  /** @param {Record<string, unknown>} object */
  #object(object) {
    const kind = Object.prototype.toString.call(object);
    if (kind !== "[object Object]") throw this.#refusal(`a ${kind.slice(8, -1)}`);
    let members = "";
    for (const key of Object.keys(object)) {
      const value = object[key];
      if (value !== undefined) members += `,${this.#text(key)}:${this.#child(key, value)}`;
    }
    return `{${members.slice(1)}}`;
  }

  /** @param {string | number} step @param {unknown} item */
  #child(step, item) {
    this.#path.push(step);
    const text = this.write(item);
    this.#path.pop();
    return text;
  }

  /** @param {number} length */
  #spend(length) {
    if ((this.#room -= length) < 0) throw new Unencodable("is larger than the limit of 1,000,000 bytes of JSON");
  }

  /** @param {string} what */
  #refusal(what, why = "which JSON cannot carry") {
    const place = this.#path.length ? ` at ${this.#path.join(".").slice(0, 200)}` : "";
    return new Unencodable(`holds ${what}${place}, ${why}`);
  }
}

/** What was thrown, as text. Anything can be thrown, and reading it can throw again. @param {any} thrown */
export function messageOf(thrown) {
  try {
    const isPlain = thrown?.constructor === Object && typeof thrown.message !== "string";
    return String(isPlain ? JSON.stringify(thrown) : thrown?.message || thrown).slice(0, 10_000);
  } catch {
    return "an error that could not be read";
  }
}
