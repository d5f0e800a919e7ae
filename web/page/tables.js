// The facts of a table, a grid or a list of like cards, and of its pager. `pagehand/page/tables` makes rows of them.

import { beginGathering } from "./reading/gather.js";
import { labelOf } from "./reading/labels.js";
import { scrollerFor } from "./acting/reach.js";
import { elementNumbered, numberOf } from "./refs.js";
import { CELL_ROLES, isDisabled, roleOf } from "./reading/roles.js";
import { beginsOff, beginsWithheld, holdsWithheld, isInScope, isWithheld, scopeRoot } from "./scope.js";
import { isSeen } from "./seeing/sight.js";
import { all, ancestorsOf, childrenOf, closestAcross, isRendered, matches, one, parentOf, subtreeOf } from "./tree.js";

const TABLE = "table:not([role=presentation], [role=none]), [role=table], [role=grid], [role=treegrid]";
const CELL = "td, [role=cell], [role=gridcell]";
const ROW = "tr, [role=row]";
const HEADING = "th, [role=columnheader]";
const PAGER = "[class*=pagin i], [class*=pager i], [class*=paging i], [aria-label*=pag i]";

const shapeOf = (/** @type {AnyElement} */ element) => `${element.localName}.${element.classList[0] ?? ""}`;
const tablesIn = (/** @type {AnyElement} */ box) => subtreeOf(box).filter((e) => matches(e, TABLE) && isRendered(e));
const isCards = (/** @type {AnyElement} */ box) => !matches(box, TABLE) && !one(box, TABLE);

/** The children that are most alike. @param {AnyElement} list */
function cardsIn(list) {
  const groups = Map.groupBy(childrenOf(list), shapeOf).values();
  return [...groups].reduce((most, group) => (group.length > most.length ? group : most), []);
}

/** Of these boxes, the one with the most like children. @param {AnyElement[]} boxes @returns {AnyElement | undefined} */
function longestList(boxes) {
  const lists = boxes.filter(
    (box) => box.childElementCount > 1 && isCards(box) && !box.closest(TABLE) && isInScope(box),
  );
  return lists.sort((a, b) => cardsIn(b).length - cardsIn(a).length).find((list) => cardsIn(list).length > 1);
}

/** Like boxes that have a child for each of these headings, and so are rows in all but name. @param {AnyElement} box */
function plainRowsIn(box) {
  const count = all(box, HEADING).length;
  const list = longestList(subtreeOf(box).filter((each) => cardsIn(each)[0]?.childElementCount === count));
  return list ? cardsIn(list) : [];
}

/** The table or the list that an element is, is in, or holds. @param {AnyElement} element */
export function findTable(element) {
  const table = closestAcross(element, TABLE) ?? tablesIn(element)[0];
  if (!table) {
    const around = ancestorsOf(element, 8).filter((box) => cardsIn(box).some((card) => card.contains(element)));
    return longestList([...around.reverse(), ...subtreeOf(element)]);
  }
  if (one(table, CELL) && one(table, HEADING)) return table;
  // To keep the header in view, libraries put it in a table of its own.
  const holdsTheRest = (/** @type {AnyElement} */ box) => {
    const [head, body, third] = tablesIn(box);
    return !one(head, CELL) && (body ? !third && !one(body, HEADING) : plainRowsIn(box).length > 0);
  };
  return ancestorsOf(table, 4).find((box) => isInScope(box) && holdsTheRest(box)) ?? table;
}

/** Where the element is among those like it, by which its successor can be found. @param {AnyElement} table */
export function addressOf(table) {
  const first = table.classList[0];
  const selector = table.localName + (first ? `.${CSS.escape(first)}` : ":not([class])");
  return { selector, place: all(/** @type {any} */ (table.getRootNode()), selector).indexOf(table) };
}

/** @param {string} selector @param {number} place @param {boolean} isAside */
export function tableAt(selector, place, isAside) {
  const page = isAside ? aside?.contentDocument : document;
  const table = page && all(page, selector)[place];
  return table && isInScope(table) ? table : null;
}

/** The text and the controls of a card, each under the path that leads to it. @param {AnyElement} card @param {Facts.Fact[]} facts @returns {Facts.DrawnCell[]} */
function cellsOfCard(card, facts) {
  return facts.flatMap((fact) => {
    if (!Array.isArray(fact) && fact.role !== "button" && fact.children?.length)
      return cellsOfCard(card, fact.children);
    const path = [];
    const number = Array.isArray(fact) ? fact[1] : (fact.element ?? fact.holder);
    for (let part = number ? elementNumbered(number) : null; part && part !== card; part = parentOf(part)) {
      const before = part.parentElement ? childrenOf(part.parentElement) : [];
      const likes = before.slice(0, before.indexOf(part)).filter((each) => shapeOf(each) === shapeOf(part ?? each));
      path.unshift(`${shapeOf(part)}#${likes.length}`);
    }
    return [{ facts: [fact], path: path.join(" ") }];
  });
}

/** Like `beginGathering`, which does the reading, so that a cell holds just what the outline would. @param {AnyElement} table */
export function beginReadingTable(table) {
  const cards = new Set(isCards(table) ? cardsIn(table) : []);
  const plainRows = new Set(cards.size || one(table, CELL) ? [] : plainRowsIn(table));
  const rowOf = (/** @type {AnyElement} */ part) => {
    if (plainRows.has(/** @type {any} */ (part.parentElement))) return parentOf(part);
    const row = !cards.size && CELL_ROLES.has(roleOf(part)) ? closestAcross(part, ROW) : null;
    return row && closestAcross(row, (each) => each === table || CELL_ROLES.has(roleOf(each))) === table ? row : null;
  };
  /** @type {Map<AnyElement, Map<AnyElement, Facts.DrawnCell>>} */
  const rows = new Map();
  /** @type {Map<AnyElement, Facts.DrawnCell[]>} */
  const readCards = new Map();
  const reading = beginGathering(table, {
    standsAlone: (part) => cards.size > 0 && ![...(part.parentNode?.childNodes ?? [])].some(isWords),
    onRead(part, facts, text) {
      if (cards.has(part)) readCards.set(part, cellsOfCard(part, facts));
      const row = rowOf(part);
      if (row) rows.set(row, (rows.get(row) ?? new Map()).set(part, describeCell(part, facts, text)));
    },
  });
  /** A cell that is private or off is never visited, and the next must not take its column. @param {AnyElement} row @param {Map<AnyElement, Facts.DrawnCell>} read */
  const cellsOf = (row, read) => {
    if (!holdsWithheld(row)) return [...read.values()];
    const cells = subtreeOf(row).filter(
      (part) => read.has(part) || (beginsWithheld(part) && rowOf(part) === row && isRendered(part)),
    );
    return cells.map((part) => read.get(part) ?? describeCell(part, [], beginsOff(part) ? "" : "[private]"));
  };
  return () => {
    const snapshot = reading();
    if (!snapshot) return null;
    const [across, down] = scrollersOf(table);
    const isPage = down === table.ownerDocument.scrollingElement;
    const drawn = [...readCards, ...[...rows].map(([row, read]) => /** @type {const} */ ([row, cellsOf(row, read)]))];
    const origin = (down && !isPage ? down.getBoundingClientRect().top : 0) - (down?.scrollTop ?? 0);
    const lang = table.ownerDocument.documentElement.lang;
    return {
      rows: drawn.map(([row, cells]) => ({
        cells,
        index: stated(row, "rowindex"),
        top: row.getBoundingClientRect().top - origin,
        section: row.parentElement?.localName,
      })),
      rowCount: stated(table, "rowcount") ?? 0,
      columnCount: stated(table, "colcount") ?? 0,
      window: {
        x: across?.scrollLeft ?? 0,
        y: down?.scrollTop ?? 0,
        width: across?.clientWidth ?? 0,
        height: down?.clientHeight ?? 0,
      },
      extent: down && table.contains(down) ? down.scrollHeight : 0,
      decimal: /^[a-z]{2}(-[a-z]{2})?$/i.test(lang) ? (0.5).toLocaleString(lang)[1] : "",
      isBusy: matches(table, "[aria-busy=true]") || !!one(table, "[aria-busy=true]"),
      isCut: snapshot.isCut,
      holdsWithheld: holdsWithheld(table),
    };
  };
}

/** @param {AnyElement} part @param {string} name */
function stated(part, name) {
  return Number(part.getAttribute(`aria-${name}`)) || undefined;
}

/** @param {AnyElement} cell @param {Facts.Fact[]} facts @param {string | undefined} text @returns {Facts.DrawnCell} */
function describeCell(cell, facts, text) {
  return {
    facts,
    text: facts.length ? undefined : text,
    heads: roleOf(cell) === "columnheader" || undefined,
    place: stated(cell, "colindex"),
    across: stated(cell, "colspan") ?? cell.colSpan,
    down: stated(cell, "rowspan") ?? cell.rowSpan,
  };
}

/** What scrolls the rows sideways, and what scrolls them up and down. @param {AnyElement} table */
export function scrollersOf(table) {
  const rows = isCards(table) ? cardsIn(table) : one(table, CELL) ? all(table, ROW) : plainRowsIn(table);
  return [scrollerFor(table, true), scrollerFor(rows[rows.length >> 1] ?? table, false)];
}

/** @param {any} node */
function isWords(node) {
  return node.nodeType === Node.TEXT_NODE && /\S/.test(node.data);
}

/** @param {AnyElement} table @param {number} x @param {number} y */
export function scrollTable(table, x, y) {
  for (const [axis, scroller] of scrollersOf(table).entries()) {
    scroller?.scrollTo({ ...(axis ? { top: y } : { left: x }), behavior: "instant" });
    // A hidden tab sends no scroll events, and a virtual list draws its rows only when it gets one.
    if (document.hidden) scroller?.dispatchEvent(new Event("scroll", { bubbles: scroller.localName === "html" }));
  }
}

/** The links and buttons around a table, as far out as no other table is. @param {AnyElement} table */
export function controlsAround(table) {
  const count = tablesIn(table).length;
  const hasOther = (/** @type {AnyElement} */ box) =>
    count > 0 && all(box, TABLE).filter((each) => one(each, HEADING) && isRendered(each)).length > count;
  const box = ancestorsOf(table, 8).findLast((each) => each.ownerDocument === table.ownerDocument && !hasOther(each));
  const isInRow = (/** @type {AnyElement} */ part) =>
    table.contains(part) && (!count || part.closest("tbody, [role=row]"));
  const found = all(box ?? table, `a, button, [role=button], [role=link], :is(${PAGER}) li:not(:has(a, button))`);
  return found
    .filter((part) => !isInRow(part) && isInScope(part) && !isWithheld(part) && isSeen(part))
    .map((part) => {
      const marks = [part, part.closest("li")].map((each) =>
        ["class", "rel", "title"].map((name) => each?.getAttribute(name)),
      );
      return {
        element: numberOf(part),
        name: labelOf(part) || part.innerText.slice(0, 20),
        marks: marks.flat().filter(Boolean).join(" "),
        isInPager: !!part.closest(PAGER),
        isCurrent: !!part.closest("[aria-current]:not([aria-current=false], [aria-current=''])"),
        isDisabled: isDisabled(part),
      };
    });
}

/** A frame that the user does not see, with another page of the site in it. None of that page's scripts run. @type {HTMLIFrameElement | undefined} */
let aside;
/** @type {"loading" | "loaded" | "failed"} */
export let asideState = "failed";
/** @type {XMLHttpRequest | undefined} */
let request;

/** @param {string | null} url null only closes the frame */
export function openAside(url) {
  request?.abort();
  aside?.remove();
  [aside, request, asideState] = [undefined, undefined, url ? "loading" : "failed"];
  if (!url) return;
  const [asked, root] = [(request = new XMLHttpRequest()), scopeRoot()];
  asked.open("GET", url);
  asked.responseType = "document";
  asked.onerror = () => (asideState = "failed");
  asked.onload = () => {
    asideState = "failed";
    const page = asked.responseXML;
    if (asked.status !== 200 || !page?.body || new URL(asked.responseURL).origin !== location.origin) return;
    for (const link of all(page, "a[href]:not([href^='#']), link[href]")) link.setAttribute("href", link.href);
    for (const part of all(page, "script, noscript, iframe, meta, base, link:not([rel~=stylesheet])")) part.remove();
    for (const part of all(page, "[autofocus]")) part.removeAttribute("autofocus");
    const frame = document.createElement("iframe");
    frame.sandbox.add("allow-same-origin");
    frame.inert = true;
    frame.style.cssText = "position: fixed; inset: 0; width: 100vw; height: 100vh; opacity: 0; pointer-events: none";
    frame.srcdoc = `<!doctype html>${page.documentElement.outerHTML}`;
    frame.onload = () => aside === frame && (asideState = "loaded");
    [aside, asideState] = [frame, "loading"];
    root.append(frame);
  };
  asked.send();
}
