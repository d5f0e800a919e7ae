// The facts about one control. `pagehand/page/facts.py` says what each means.

import { fileInputOf, mayTakeFiles, standInFor, takesFiles } from "../fields/files.js";
import { activatedBy, defaultButtonOf, fieldsOf, formOf, isSubmitButton } from "../forms.js";
import { labelOf } from "./labels.js";
import { nameOf } from "./names.js";
import { isSecret } from "../privacy.js";
import { faceOf } from "../acting/reach.js";
import { numberOf, numberOrNull } from "../refs.js";
import { CONTROL_ROLES, isControl, isDisabled, isField, roleOf } from "./roles.js";
import { DIALOG, identityOf } from "../rows.js";
import { isInScope, isMarkedAsk, scopeRoot } from "../scope.js";
import { labelStandingInFor } from "../seeing/surroundings.js";
import { squeeze, textOf } from "./text.js";
import { activeElement, all, closestAcross, descendantsOf, isRendered, matches, one, rootOf } from "../tree.js";
import { userEditsOf } from "../watch.js";

const SEARCH_LANDMARK = "search, [role=search]";
const HOLDS_A_CHOICE = `[aria-pressed], [aria-haspopup=listbox], [aria-haspopup=dialog], [aria-haspopup=grid], fieldset,
  [role=group], span[tabindex], div[tabindex]:not([role])`;
const KEPT_FOR_ITS_FORM = '[aria-hidden=true][tabindex="-1"]';
const TYPED_FIELD = "input:not([type=hidden], [type=submit], [type=button], [type=reset]), select, textarea";
const LONGEST_TITLE = 120;

/** What a person would call a form or a dialog. @param {AnyElement} container */
function titleOf(container) {
  if (!isInScope(container)) return "";
  const first = one(container, "h1, h2, h3, h4, legend, [role=heading]");
  const heading = first && (container.localName !== "form" || headsAllOf(first, container)) ? first : null;
  const opening = () => (matches(container, DIALOG) ? textOf(container, { limit: LONGEST_TITLE }) : "");
  return nameOf(container) || (heading && textOf(heading)) || opening();
}

/** A heading that comes after a field, or that has a section of its own, names only a part of its form. @param {AnyElement} heading @param {AnyElement} form */
function headsAllOf(heading, form) {
  const section = heading.closest("form, fieldset, section, details, [role=group]") ?? form;
  const follows = (/** @type {AnyElement} */ field) =>
    heading.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_FOLLOWING;
  return all(form, TYPED_FIELD).every((field) => section.contains(field) && follows(field));
}

/** @param {string} address @param {AnyElement} element the address is relative to its document */
function resolve(address, element) {
  const url = URL.canParse(address, element.baseURI) ? new URL(address, element.baseURI) : undefined;
  const isSameOrigin = url?.origin === location.origin && /^https?:$/.test(url.protocol);
  return { url: url?.href ?? address, isSameOrigin };
}

/** @param {AnyElement} link */
function describeLink(link) {
  const written = (link.getAttribute("href") ?? "").trim();
  return {
    ...resolve(written, link),
    written,
    isDownload: link.hasAttribute("download"),
    hasAnchor: written.length > 1 && link.ownerDocument.getElementById(written.slice(1)) !== null,
  };
}

/** @param {AnyElement} form @param {AnyElement | undefined} submitter its attributes override the form's */
function describeForm(form, submitter) {
  const setting = (/** @type {string} */ name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name);
  const has = (/** @type {string} */ selector) => form.querySelector(selector) !== null;
  return {
    ...resolve(setting("action") ?? "", form),
    title: titleOf(form),
    method: setting("method")?.toLowerCase() ?? "",
    statesAction: Boolean(setting("action")),
    attributes: [...form.getAttributeNames(), ...(submitter?.getAttributeNames() ?? [])],
    button: submitter ? labelOf(submitter) : "",
    isMarkedSearch: closestAcross(form, SEARCH_LANDMARK) !== null || has("[type=search]:not([role]), [role=searchbox]"),
    hasQueryField: has("[name=q], [name=s], [name=query], [name=search]"),
    addresses: addressesIn(form),
    overridesMethod: has("[name=_method]"),
    hasSecret: has("[type=password], [type=file]") || fieldsOf(form).some(isSecret),
    isMarkedAsk: isMarkedAsk(form) || Boolean(submitter && isMarkedAsk(submitter)),
  };
}

/** The values in a form that may be addresses, each only as far as its host. The rest may be secret. @param {AnyElement} form */
function addressesIn(form) {
  const values = all(form, "input[name]:not([type=password]), select[name]").map((field) => field.value);
  return values.flatMap((value) => /^\s*(https?:[/\\]*|[/\\]{2,})[^/\\?#\s]+/i.exec(value)?.[0] ?? []);
}

/** @param {AnyElement} element @returns {Facts.Control} */
export function describeControl(element) {
  const { role, name, row } = identityOf(element);
  const activated = activatedBy(element);
  const submits = isSubmitButton(activated) || isSubmitButton(element);
  const form = formOf(activated);
  const dialog = closestAcross(element, DIALOG);
  const host = rootOf(element).host;
  const speakers = [element, activated, ...(host && CONTROL_ROLES.has(role) ? [host] : [])];
  return {
    element: numberOf(element),
    role,
    name,
    row: row?.text ?? "",
    rowElement: numberOrNull(row?.box),
    isInRealRow: row?.isRow ?? false,
    dialog: dialog && dialog !== element ? titleOf(dialog) : null,
    nativeKind: activated.localName === "input" ? activated.type : activated.localName,
    attributes: speakers.flatMap((speaker) => speaker.getAttributeNames()),
    popup: element.getAttribute("aria-haspopup") ?? "",
    field: numberOf(fieldMeantBy(element)),
    isDisclosure:
      element.hasAttribute("aria-expanded") || (activated.localName === "summary" && roleOf(element) === "button"),
    isField: isField(element, role),
    holdsChoice: !submits && matches(element, HOLDS_A_CHOICE),
    isInSearch: closestAcross(element, SEARCH_LANDMARK) !== null,
    isInScope: isInScope(element) && isInScope(activated),
    isSecret: isSecret(element) || isSecret(activated),
    isDisabled: isDisabled(element) || isDisabled(activated),
    isInert: closestAcross(element, "[inert]") !== null,
    isMarkedAsk: isMarkedAsk(element) || isMarkedAsk(activated) || isMarkedAsk(fileInputOf(element) ?? element),
    submits,
    resets: activated.type === "reset",
    link: matches(activated, "a[href], area[href]") ? describeLink(activated) : null,
    form: form && describeForm(form, submits ? activated : defaultButtonOf(form)),
    takesFiles: mayTakeFiles(element, name),
  };
}

/** A site's selector may name the label of a field, or the box around it. @param {AnyElement} element */
function fieldMeantBy(element) {
  if (isControl(element)) return element;
  const inside = fieldsOf(element).filter((field) => !matches(field, KEPT_FOR_ITS_FORM));
  return element.control ?? (inside.length === 1 ? inside[0] : element);
}

/** @returns {Facts.Named[]} */
export function namedControls() {
  return descendantsOf(scopeRoot()).flatMap((element) => {
    const role = roleOf(element);
    const isForFiles = (role !== "" || element.localName !== "label") && takesFiles(element, role) !== "";
    if (!(isControl(element, role) || isForFiles) || matches(element, KEPT_FOR_ITS_FORM) || !isInScope(element))
      return [];
    if (!isRendered(labelStandingInFor(element) ?? element) || standInFor(element)) return [];
    const isInDialog = closestAcross(element, DIALOG) !== null;
    const name = role ? labelOf(element, role) : identityOf(element).name;
    return { element: numberOf(element), role: role || "generic", name, isInDialog, takesFiles: isForFiles };
  });
}

/** @param {AnyElement} element @returns {Facts.State} */
export function stateOf(element) {
  const isNative = matches(element, "input, select, textarea");
  const typed = isNative ? element.value : "";
  const toNumber = (/** @type {string | null} */ text) => (text && Number.isFinite(Number(text)) ? Number(text) : null);
  const range = (/** @type {string} */ aria, /** @type {string} */ native) =>
    toNumber(element.getAttribute(aria) ?? (isNative ? native : ""));
  return {
    tag: element.localName,
    isInScope: isInScope(element),
    isRendered: isRendered(element),
    isDisabled: isDisabled(element),
    isReadonly: element.readOnly === true,
    isExpanded: matches(element, "[aria-expanded=true]"),
    isHalfChecked: matches(element, ":indeterminate, [aria-checked=mixed]"),
    hasFocus: activeElement() === element,
    isScriptControlled: Reflect.ownKeys(element).length > 0,
    face: numberOf(faceOf(element)),
    userEdits: userEditsOf(element),
    text: !isNative && roleOf(element) === "spinbutton" ? squeeze(element.textContent) : typed,
    least: range("aria-valuemin", element.min),
    most: range("aria-valuemax", element.max),
    step: toNumber(element.getAttribute("step")),
    now: range("aria-valuenow", typed),
    spoken: element.getAttribute("aria-valuetext") ?? "",
  };
}
