// What a secret sounds and looks like. The lists themselves are in `pagehand/_shared/secrets.py`.

export const MASK = "[private]";
const SHORTEST_SECRET = 6;

/** Until Python has given its lists, everything is secret. */
let [words, shapes] = [/./, /()()()()[^]+/g];

/** @param {string} secretWords @param {string} secretShapes */
export function useSecrets(secretWords, secretShapes) {
  [words, shapes] = [new RegExp(secretWords), new RegExp(secretShapes, "gi")];
}

/** Whether a label, or a name such as `apiKey`, speaks of a secret. @param {string | null} text */
export function soundsSecret(text) {
  if (!text) return false;
  const spaced = text.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[^\p{L}\p{N}]+/gu, " ");
  return words.test(spaced.trim().toLowerCase());
}

/** The text, with a mask for each value that has a secret's shape. @param {string} text */
export function maskShapes(text) {
  return text.length < SHORTEST_SECRET ? text : text.replace(shapes, `$1$2$3$4${MASK}`);
}
