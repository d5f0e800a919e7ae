// Keeps a page true to what the assistant has changed on the server, and tells it what the user has open or ticked.
//
// The rule: saving a form never puts old values back unseen. A page with no edits is loaded again. In one with edits,
// the fields that the user has left alone take their new values, and any other difference is shown before it is saved.
{
  const { model, pk, isPosted, outdated, reload, overwrite } = document.currentScript.dataset;
  const NEWS = "pagehand-changed";
  const FORMS = 'form[method="post" i]';
  const NO_EDIT = /^(csrfmiddlewaretoken|_selected_action|action|action-toggle|select_across)$|__prefix__/;

  document.addEventListener("pagehand:selection", ({ detail }) => {
    const ticked = [...document.querySelectorAll("input.action-select:checked")].map((box) => box.value);
    const isAll = document.querySelector('[name="select_across"]')?.value === "1";
    if (model && pk) Object.assign(detail, { model, open: pk });
    else if (model)
      Object.assign(
        detail,
        { model },
        isAll ? { ticked: "all that the list's address finds" } : ticked.length ? { ticked } : {},
      );
  });

  /** What a document's forms would send, by name. */
  function valuesIn(root) {
    const values = new Map();
    const add = (name, value) =>
      NO_EDIT.test(name) || values.set(name, [...(values.get(name) ?? []), value.name ?? value]);
    for (const form of root.querySelectorAll(FORMS)) for (const entry of new FormData(form)) add(...entry);
    // The admin's two-sided list selects its chosen options only as the form is sent.
    for (const option of root.querySelectorAll(".selector-chosen option")) add(option.parentNode.name, option.value);
    return values;
  }
  const differing = (one, other) =>
    [...new Set([...one.keys(), ...other.keys()])].filter(
      (name) => JSON.stringify(one.get(name)) !== JSON.stringify(other.get(name)),
    );

  // `rendered` is what the server sent, and `untouched` the same once the page's scripts have set up their widgets.
  let rendered = new Map();
  let untouched = new Map();
  let hasTyped = false;
  let conflicts = null;
  let banner;
  addEventListener("DOMContentLoaded", () => (untouched = rendered = valuesIn(document)), { capture: true });
  addEventListener("load", () => setTimeout(() => hasTyped || (untouched = valuesIn(document))));
  addEventListener(
    "input",
    ({ target }) => (hasTyped ||= !!target.closest?.(FORMS) && !NO_EDIT.test(target.name || target.id)),
    true,
  );

  // An editor in a frame keeps its text to itself, and the answer to a POST holds what the user had sent.
  const mayHaveEdits = () =>
    isPosted !== undefined ||
    hasTyped ||
    document.querySelector(`${FORMS} iframe`) ||
    differing(untouched, valuesIn(document)).length;

  /** Give a plain field that the user has not edited its new value. False if this is no such field. */
  function takeOver(name, saved, edited) {
    const [field, ...others] = document.getElementsByName(name);
    const [value = ""] = saved.get(name) ?? [];
    if (!field || others.length || field.multiple || field.type === "file" || edited.includes(name)) return false;
    if (
      !field.checkVisibility() ||
      field.offsetWidth <= 1 ||
      (field.options && ![...field.options].some((each) => each.value === value))
    )
      return false;
    if (field.type === "checkbox") field.checked = saved.has(name);
    else field.value = value;
    for (const known of [rendered, untouched]) saved.has(name) ? known.set(name, saved.get(name)) : known.delete(name);
    return true;
  }

  function describe(name, page) {
    const [field] = page.getElementsByName(name);
    const label = field?.labels?.[0]?.textContent.trim().replace(/\s*:$/, "") || name;
    const chosen = field?.selectedOptions && [...field.selectedOptions].map((option) => option.text).join(", ");
    return `${label}: ${(field?.type === "checkbox" ? (field.checked ? "☑" : "☐") : (chosen ?? field?.value ?? "")).slice(0, 100)}`;
  }

  async function catchUp() {
    showBanner();
    const found = (conflicts = [""]); // Until the saved values are known, saving asks in any case.
    const response = await fetch(location.href, { cache: "no-store" }).catch(() => null);
    if (!response?.ok || response.redirected) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const saved = valuesIn(page);
    const edited = isPosted === undefined ? differing(untouched, valuesIn(document)) : [...saved.keys()];
    const left = differing(rendered, saved).filter((name) => !takeOver(name, saved, edited));
    found.splice(0, 1, ...left.map((name) => describe(name, page)));
  }

  function showBanner() {
    if (banner?.isConnected) return;
    const link = Object.assign(document.createElement("a"), { href: location.href.split("#")[0], textContent: reload });
    const message = Object.assign(document.createElement("li"), { className: "warning" });
    message.append(`${outdated} `, link);
    banner = Object.assign(document.createElement("ul"), { className: "messagelist", role: "alert" });
    banner.append(message);
    (document.querySelector("#content, main") ?? document.body).prepend(banner);
  }

  addEventListener(
    "submit",
    (event) => {
      const isSave =
        event.target.matches(FORMS) && [...new FormData(event.target).keys()].some((name) => !NO_EDIT.test(name));
      if (!conflicts?.length || !isSave || confirm([overwrite, ...conflicts.slice(0, 12)].join("\n"))) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    },
    true,
  );

  addEventListener("pagehand:changed", (event) =>
    // The site's own listeners may come after this one.
    queueMicrotask(() => {
      if (!event.defaultPrevented) mayHaveEdits() ? catchUp() : location.reload();
      localStorage.setItem(NEWS, String(Math.random()));
    }),
  );
  // The same record may be open in another tab. Nobody is looking at that one, so it is not loaded again.
  addEventListener("storage", ({ key }) => key === NEWS && valuesIn(document).size && catchUp());
}
