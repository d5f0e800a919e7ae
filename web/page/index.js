// The JavaScript of the page actions. It gathers facts and sends events, and `pagehand.page` decides.

import { onPress } from "./fields/place.js";
import { useSecretWords } from "./privacy.js";
import { elementNumbered, numberOrNull } from "./refs.js";
import { gateRequests } from "./requests/gate.js";
import { createScope, within } from "./scope.js";
import { beforeCall, script, setListener } from "./script.js";
import { startWatching } from "./watch.js";

/**
 * The script under one set of the site's options. `pagehand/browser/page/dom.py` is the other side.
 * @param {string} privateSelector @param {string} offSelector @param {string} secretWords
 */
export function connect(privateSelector, offSelector, secretWords) {
  const scope = createScope(privateSelector, offSelector);
  useSecretWords(secretWords);
  startWatching();
  gateRequests();
  return {
    /** @param {keyof typeof script} method @param {string} values a JSON list */
    call(method, values) {
      beforeCall(method);
      return JSON.stringify(within(scope, () => Reflect.apply(script[method], script, JSON.parse(values))) ?? null);
    },
    setListener,
    setRoot: (/** @type {AnyElement} */ root) => void (scope.root = root),
    numberOf: (/** @type {AnyElement | undefined} */ element) => numberOrNull(element) ?? undefined,
    onPress: (/** @type {string} */ fields, /** @type {(pressed: number) => void} */ listener) =>
      onPress(JSON.parse(fields).map(elementNumbered), listener),
    elementOf: elementNumbered,
  };
}
