// The facts about one control from which `pagehand/browser/page/rules.py` decides whether a step must ask.

import { defaultButtonOf, fieldsOf, formOf, isSubmitButton } from "./forms.js";
import { labelOf } from "./labels.js";
import { nameOf, textOf } from "./names.js";
import { isSecret, soundsSecret } from "./privacy.js";
import { CONTROL_ROLES, FIELD_ROLES, isDisabled, isSegmentedField, roleOf } from "./roles.js";
import { DIALOG, identityOf } from "./rows.js";
import { isInScope, isMarkedAsk, scopeRoot } from "./scope.js";
import { labelStandingInFor } from "./surroundings.js";
import { closestAcross, descendantsOf, isRendered, matches, numberOf } from "./tree.js";

const SEARCH_LANDMARK = "search, [role=search]";
const ACTIVATED = "a[href], area[href], button, input, label, summary";
const HOLDS_A_CHOICE = `[aria-pressed], [aria-haspopup=listbox], [aria-haspopup=dialog], [aria-haspopup=grid], fieldset,
  [role=group], span[tabindex], div[tabindex]:not([role])`;
const LONGEST_TITLE = 120;

/** What the browser itself acts on when the element is clicked: the link or button around it, or a label's field. @param {AnyElement} element @returns {AnyElement} */
function activatedBy(element) {
  const activated = closestAcross(element, ACTIVATED) ?? element;
  return activated.localName === "label" ? (activated.control ?? activated) : activated;
}

/** What a person would call a form or a dialog. @param {AnyElement} container */
function titleOf(container) {
  if (!isInScope(container)) return "";
  const heading = /** @type {AnyElement | null} */ (container.querySelector("h1, h2, h3, h4, legend, [role=heading]"));
  const opening = () => (matches(container, DIALOG) ? textOf(container, { limit: LONGEST_TITLE }) : "");
  return nameOf(container) || (heading && textOf(heading)) || opening();
}

/** @param {string} address @param {AnyElement} element the address is relative to its document */
function resolve(address, element) {
  const url = URL.canParse(address, element.baseURI) ? new URL(address, element.baseURI) : undefined;
  const isSameOrigin = url?.origin === location.origin && /^https?:$/.test(url.protocol);
  return { url: url ? withoutSecrets(url) : address, isSameOrigin };
}

/** The address, without a password in it or the values of parameters that sound secret. @param {URL} url */
function withoutSecrets(url) {
  const isSecretName = (/** @type {string} */ name) =>
    /token|secret|csrf|signature|^(code|key)$/i.test(name) || soundsSecret(name);
  url.password = "";
  return url.href.replace(/([?&#])([^=&#]+)=[^&#]+/g, (pair, mark, name) =>
    isSecretName(name) ? `${mark}${name}=[private]` : pair,
  );
}

/** The page's title and address, as JSON. */
export function describePage() {
  return JSON.stringify({ title: document.title, url: withoutSecrets(new URL(location.href)) });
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
    overridesMethod: has("[name=_method]"),
    hasSecret: has("[type=password], [type=file]") || fieldsOf(form).some(isSecret),
    isMarkedAsk: isMarkedAsk(form) || Boolean(submitter && isMarkedAsk(submitter)),
  };
}

/** The form or, without one, the dialog whose fields a button is likely to send. @param {AnyElement} element */
export function containerOf(element) {
  return formOf(activatedBy(element)) ?? closestAcross(element, DIALOG) ?? undefined;
}

/** As JSON; `pagehand/browser/page/controls.py` says what each field means. @param {AnyElement} element */
export function describeStepTarget(element) {
  const { role, name, row } = identityOf(element);
  const activated = activatedBy(element);
  const isField = FIELD_ROLES.has(role) || (role === "group" && isSegmentedField(element));
  const submits = isSubmitButton(activated) || isSubmitButton(element);
  const form = formOf(activated);
  const dialog = closestAcross(element, DIALOG);
  const host = /** @type {any} */ (element.getRootNode()).host;
  const speakers = [element, activated, ...(host && CONTROL_ROLES.has(role) ? [host] : [])];
  return JSON.stringify({
    role,
    name,
    row: row?.text ?? "",
    rowNumber: row ? numberOf(row.box) : 0,
    isInRealRow: row?.isRow ?? false,
    dialog: dialog && dialog !== element ? titleOf(dialog) : null,
    nativeKind: activated.localName === "input" ? activated.type : activated.localName,
    attributes: speakers.flatMap((speaker) => speaker.getAttributeNames()),
    popup: element.getAttribute("aria-haspopup") ?? "",
    isDisclosure:
      element.hasAttribute("aria-expanded") || (activated.localName === "summary" && roleOf(element) === "button"),
    isField,
    holdsChoice: !submits && matches(element, HOLDS_A_CHOICE),
    isInSearch: closestAcross(element, SEARCH_LANDMARK) !== null,
    isInScope: isInScope(element) && isInScope(activated),
    isSecret: isSecret(element) || isSecret(activated),
    isDisabled: isDisabled(element) || isDisabled(activated),
    isInert: closestAcross(element, "[inert]") !== null,
    isMarkedAsk: isMarkedAsk(element) || isMarkedAsk(activated),
    submits,
    resets: activated.type === "reset",
    link: matches(activated, "a[href], area[href]") ? describeLink(activated) : null,
    form: form && describeForm(form, submits ? activated : defaultButtonOf(form)),
  });
}

/** The field that a site's selector means, when that names the box around it. @param {AnyElement} element */
export function fieldMeantBy(element) {
  if (CONTROL_ROLES.has(roleOf(element)) || isSegmentedField(element)) return element;
  const inside = fieldsOf(element).filter((field) => !matches(field, '[aria-hidden=true][tabindex="-1"]'));
  return element.control ?? (inside.length === 1 ? inside[0] : element);
}

/** The controls with this name, or only those in a dialog if there are such. @param {string} name @param {string} [role] */
export function controlsNamed(name, role) {
  const plain = (/** @type {string} */ text) => text.replace(/^[\s*]+|[\s:*]+$/g, "").toLowerCase();
  const found = descendantsOf(scopeRoot()).filter((element) => {
    const own = roleOf(element);
    const isControl = CONTROL_ROLES.has(own) || (own === "group" && isSegmentedField(element));
    if (!isControl || (role && own !== role) || matches(element, '[aria-hidden=true][tabindex="-1"]')) return false;
    return (
      plain(labelOf(element, own)) === plain(name) &&
      isInScope(element) &&
      isRendered(labelStandingInFor(element) ?? element)
    );
  });
  const inDialog = found.filter((element) => closestAcross(element, DIALOG));
  return inDialog.length ? inDialog : found;
}
