// The JavaScript of the page actions. It gathers facts and sends events, and `pagehand.page` decides.

import { holdFile } from "./fields/handover.js";
import { onPress } from "./fields/place.js";
import { elementNumbered, numberOrNull } from "./refs.js";
import { gateRequests } from "./requests/gate.js";
import { createScope, within } from "./scope.js";
import { beforeCall, script, setListener } from "./script.js";
import { useSecrets } from "./secrets.js";
import { startWatching } from "./watch.js";

/**
 * The script under one set of the site's options. `pagehand/browser/page/dom.py` is the other side.
 * @param {string} privateSelector @param {string} offSelector @param {string} secretWords @param {string} secretShapes
 * @param {(work: () => unknown) => unknown} withPageFocus from `web/loader/sharing/focus.js`: the user may have the focus by now
 */
export function connect(privateSelector, offSelector, secretWords, secretShapes, withPageFocus) {
  const scope = createScope(privateSelector, offSelector);
  useSecrets(secretWords, secretShapes);
  startWatching();
  gateRequests();
  return {
    /** @param {keyof typeof script} method @param {string} values a JSON list */
    call(method, values) {
      beforeCall(method);
      const work = () => within(scope, () => Reflect.apply(script[method], script, JSON.parse(values)));
      return JSON.stringify((method === "send" ? withPageFocus(work) : work()) ?? null);
    },
    setListener,
    holdFile,
    setRoot: (/** @type {AnyElement} */ root) => void (scope.root = root),
    numberOf: (/** @type {AnyElement | undefined} */ element) => numberOrNull(element) ?? undefined,
    onPress: (/** @type {string} */ fields, /** @type {(pressed: number) => void} */ listener) =>
      onPress(JSON.parse(fields).map(elementNumbered), listener),
    elementOf: elementNumbered,
  };
}
