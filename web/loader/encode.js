// Writes a JavaScript value as JSON text, refusing whatever JSON.stringify would silently change or drop.

const MAX_DEPTH = 64;
export const MAX_LENGTH = 1_000_000;

/**
 * Gives "=" and the JSON, or "?" and the reason there is none, worded to follow its subject.
 * @param {unknown} value
 * @param {boolean} [anyInteger] schemas name bounds such as 2^63, which no argument may reach
 */
export function encode(value, anyInteger = false) {
  /** @type {(string | number)[]} */
  const path = [];
  let room = MAX_LENGTH;

  /** @param {string} what @param {string} [why] */
  const refusal = (what, why = "which JSON cannot carry") =>
    new Unencodable(`holds ${what}${path.length ? ` at ${path.join(".").slice(0, 200)}` : ""}, ${why}`);

  /** @param {number} length */
  const spend = (length) => {
    if ((room -= length) < 0) throw new Unencodable("is larger than the limit of 1,000,000 bytes of JSON");
  };

  /** @param {string | number} step @param {unknown} item @returns {string} */
  const child = (step, item) => {
    path.push(step);
    const text = write(item);
    path.pop();
    return text;
  };

  /** @param {any} item @returns {string} */
  const write = (item) => {
    spend(1);
    if (item instanceof Date && Number.isNaN(item.getTime())) throw refusal("an invalid Date");
    if (typeof item?.toJSON === "function") item = item.toJSON();
    if (item === undefined || item === null) return "null";
    switch (typeof item) {
      case "string":
        spend(item.length);
        return JSON.stringify(item.toWellFormed());
      case "boolean":
        return String(item);
      case "number":
      case "bigint": {
        const text = String(item);
        if (typeof item === "number" && !Number.isFinite(item)) throw refusal(`the number ${text}`);
        if (!anyInteger && Math.abs(Number(item)) > Number.MAX_SAFE_INTEGER && !text.includes("e")) {
          throw refusal(`the integer ${text.slice(0, 40)}`, "which JavaScript could round; write it as a string");
        }
        return text;
      }
    }
    if (path.length >= MAX_DEPTH) throw new Unencodable(`is nested more than ${MAX_DEPTH} levels deep, or is circular`);
    if (Array.isArray(item)) return `[${Array.from(item, (member, index) => child(index, member)).join()}]`;
    const kind = Object.prototype.toString.call(item).slice(8, -1);
    if (kind !== "Object") throw refusal(`a ${kind}`);
    const keys = Object.keys(item).filter((key) => item[key] !== undefined);
    return `{${keys.map((key) => `${write(key)}:${child(key, item[key])}`).join()}}`;
  };

  try {
    return `=${write(value)}`;
  } catch (error) {
    return error instanceof Unencodable ? `?${error.message}` : `?could not be read (${messageOf(error)})`;
  }
}

class Unencodable extends Error {}

/** What was thrown, as text. Anything can be thrown, and reading it can throw again. @param {any} thrown */
export function messageOf(thrown) {
  try {
    const isPlain = thrown?.constructor === Object && typeof thrown.message !== "string";
    return String(isPlain ? JSON.stringify(thrown) : thrown?.message || thrown).slice(0, 10_000);
  } catch {
    return "an error that could not be read";
  }
}
