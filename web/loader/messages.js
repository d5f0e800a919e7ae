// The words that are shown without Python are in Python's catalogue too: see `pagehand/messages`.

/** Puts a message in the catalogue, and gives it back as it is. @param {string} message */
export function N_(message) {
  return message;
}
