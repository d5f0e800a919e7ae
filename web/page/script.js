// All that Python can ask of the page. `pagehand/page/dom.py` says what each method means.

import { Activity } from "./activity.js";
import { describeControl, namedControls, stateOf } from "./reading/controls.js";
import * as hand from "./drag/hand.js";
import * as things from "./drag/things.js";
import { blurFrom, clickOn, focusOn, hoverOver, sendKey } from "./acting/events.js";
import { describePicker } from "./fields/calendar.js";
import { setCode } from "./fields/code.js";
import * as editing from "./fields/editor.js";
import { describeBox, describeField, optionsOf, wholeValueOf } from "./fields/facts.js";
import * as handover from "./fields/handover.js";
import { marksOf, wouldSend } from "./fields/place.js";
import { describePopup, noteWhatIsDrawn, scrollList } from "./fields/popup.js";
import * as typing from "./fields/typing.js";
import { changedFields } from "./forms.js";
import { beginGathering } from "./reading/gather.js";
import * as grids from "./grids.js";
import { pressKey } from "./acting/keys.js";
import { namingOf } from "./reading/namings.js";
import { placesOf } from "./places.js";
import { obstacleTo, scrollToward } from "./acting/reach.js";
import { elementNumbered, numberOrNull, reserveRefs } from "./refs.js";
import { actFor } from "./requests/causes.js";
import { release, swapKept } from "./requests/gate.js";
import { arrivalOf } from "./requests/submits.js";
import { identify } from "./rows.js";
import { scopeRoot } from "./scope.js";
import * as tables from "./tables.js";
import { activeElement } from "./tree.js";
import { isAnimating, secondsSinceChange, takeMessages, userEdits } from "./watch.js";

/** @type {Record<Parameters<Facts.Script["send"]>[1], (element: AnyElement, text: string) => unknown>} */
const INPUTS = {
  click: (element) => clickOn(element, "click"),
  double: (element) => clickOn(element, "double"),
  right: (element) => clickOn(element, "right"),
  hover: (element) => clickOn(element, "hover"),
  unhover: (element) => hoverOver(element.ownerDocument.documentElement),
  press: (element) => typing.pressPart(element, "click"),
  double_press: (element) => typing.pressPart(element, "double"),
  press_beside: typing.pressBeside,
  uncheck: typing.uncheck,
  open_chooser: handover.openChooser,
  cancel_chooser: handover.cancelChooser,
  focus: focusOn,
  blur: blurFrom,
  change: typing.sendChange,
  press_key: pressKey,
  key: sendKey,
  type_key: typing.typeKey,
  replace: typing.replaceText,
  select_all: typing.selectAllIn,
  undo: (editor) => editing.stepThroughHistory(editor, false),
  redo: (editor) => editing.stepThroughHistory(editor, true),
  set_code: setCode,
};

/** @type {ReturnType<typeof beginGathering> | undefined} */
let reading;
/** @type {ReturnType<typeof tables.beginReadingTable> | undefined} */
let readingTable;
/** @type {Activity | undefined} */
let step;
/** @type {import("./requests/gate.js").Listener} */
let listener;
/** Any other method may set the page's own code off. Some of these are also called during the user's own click. */
const ONLY_LOOKING =
  "status read identify controls describe inspect marks namings wouldSend release swapKept arrival endStep".split(" ");

/** @param {typeof listener} given what hears of the requests of the steps that begin from now on */
export function setListener(given) {
  listener = given;
}

/** @param {string} method */
export function beforeCall(method) {
  if (step && !ONLY_LOOKING.includes(method)) actFor(step);
}

/** An element that a step has used is kept until its end, even if the page removes it. @param {number} number */
function at(number) {
  const element = elementNumbered(number);
  step?.kept.add(element);
  return element;
}

/** @type {Facts.Script} */
export const script = {
  status: () => ({
    title: document.title,
    url: location.href,
    isLoaded: document.readyState === "complete",
    secondsOpen: performance.now() / 1000,
    secondsSinceChange: secondsSinceChange(),
    isAnimating: isAnimating(),
    isBusy: step?.isBusy() ?? false,
    isWaiting: step?.isWaiting() ?? false,
    hasEditedForm: step?.hasEditedForm() ?? false,
    hasHappenings: step?.happenings.some(({ kind }) => kind !== "submit") ?? false,
    focus: numberOrNull(activeElement()),
  }),
  read(root, resumes) {
    if (!resumes || !reading) reading = beginGathering(root ? at(root) : scopeRoot());
    const snapshot = reading();
    if (snapshot) reading = undefined;
    return snapshot;
  },
  identify: (elements) => identify(elements.map(at)),
  controls: namedControls,
  placesOf,
  describe: (element) => describeControl(at(element)),
  inspect: (element) => stateOf(at(element)),
  obstacle: (element) => obstacleTo(at(element)),
  changedFields: (element) => changedFields(at(element)),
  namings: (fields) => fields.map(at).map(namingOf),
  takeMessages,
  reserveRefs,
  beginStep: (number, element) => void (step = new Activity(number, listener, element ? at(element) : undefined)),
  endStep() {
    const happenings = step?.end() ?? [];
    step = undefined;
    return happenings;
  },
  release,
  swapKept,
  arrival: () => arrivalOf(window),
  send: (element, input, text = "") => void INPUTS[input](at(element), text),
  scroll(element, to) {
    if (to === "first option" || to === "next options") return !!element && scrollList(at(element), to);
    return scrollToward(element ? at(element) : undefined, to);
  },
  movable: (element) => things.movableOf(at(element)),
  dropZone: (element) => things.zoneOf(at(element)),
  contents: (zone, item) => things.contentsOf(at(zone), at(item)),
  itemsIn: (list, like) => things.itemsIn(at(list), at(like), hand.isDragging()),
  grab: (grip, item) => hand.grab(at(grip), at(item)),
  nudge: hand.nudge,
  carry: (element, across, down) => hand.carryTo(at(element), across, down),
  letGo: hand.letGo,
  findTable: (element) => numberOrNull(tables.findTable(at(element))),
  addressOfTable: (table) => tables.addressOf(at(table)),
  tableAt: (selector, place, isAside) => numberOrNull(tables.tableAt(selector, place, isAside)),
  readTable(table, resumes) {
    if (!resumes || !readingTable) readingTable = tables.beginReadingTable(at(table));
    const drawn = readingTable();
    if (drawn) readingTable = undefined;
    return drawn;
  },
  scrollTable: (table, x, y) => tables.scrollTable(at(table), x, y),
  controlsAround: (table) => tables.controlsAround(at(table)),
  grids: grids.gridsOnPage,
  grid: (grid) => grids.describeGrid(at(grid)),
  seenRows: (rows) => grids.seenRows(rows.map(at)),
  cellState: (cell, heading) => grids.stateOfCell(at(cell), at(heading)),
  openAside: tables.openAside,
  asideState: () => tables.asideState,
  field: (element) => describeField(at(element)),
  value: (field) => wholeValueOf(at(field)),
  options: (field) => optionsOf(at(field)),
  marks: (field) => marksOf(at(field)),
  wouldSend: (pressed, field) => wouldSend(at(pressed), at(field)),
  fileField: (element) => handover.describeFileField(at(element)),
  chooseFiles: (element, earlier) => handover.chooseFiles(at(element), earlier),
  dropFiles: (element) => handover.dropFiles(at(element)),
  previews: (element) => handover.previewsAround(at(element)),
  box: (field) => describeBox(at(field)),
  expectPopup: (field) => noteWhatIsDrawn(at(field)),
  popup: (field) => describePopup(at(field)),
  picker: (field) => describePicker(at(field)),
  choose: (select, options) => typing.selectOptions(at(select), options.map(at)),
  pressTrack: (thumb, fraction) => typing.pressTrack(at(thumb), fraction),
  document: (editor) => editing.documentOf(at(editor)),
  select: (editor, start, end) => editing.selectIn(at(editor), start, end),
  edit: (editor, text, html) =>
    text ? editing.pasteInEditor(at(editor), text, html) : editing.eraseInEditor(at(editor)),
  copyEditor: (editor) => editing.copyEditor(at(editor)),
  mendSpaces: (editor, copy) => editing.mendSpaces(at(editor), at(copy)),
  restoreEditor: (editor, copy) => editing.restoreEditor(at(editor), at(copy)),
  setUserEdits: (field, count) => void userEdits.set(at(field), count),
};
