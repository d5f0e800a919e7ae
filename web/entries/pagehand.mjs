// pagehand as an ES module that is ready when imported.
import { createLoad } from "../loader/load.js";

export const load = createLoad(BUILD, new URL(".", import.meta.url).href);
const ready = await load();
export const {
  createActionRuntime,
  createAssistant,
  createDomConfirm,
  createDomFeedback,
  createPageActions,
  createPageHelpers,
  exposeToWebMcp,
  getSharedActionRuntime,
  mountAssistant,
  mountInspector,
  noopFeedback,
  resetSharedActionRuntime,
  runPython,
  toProviderResult,
  toProviderTools,
  version,
} = ready;
const SharedActionError = ready.ActionError;
export { SharedActionError as ActionError };
