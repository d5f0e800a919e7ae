// Written from `pagehand/page/dom.py` by `python -m tests.page.declarations`. The comments are there.
declare namespace Facts {
  type Part = { role: string, name?: string, element?: number, holder?: number, states?: Array<string>, value?: Value, options?: Array<string>, cells?: Array<string>, children?: Array<Fact> };
  type Value = string | number | boolean | Array<string> | null;
  type Fact = Part | [string, number];
  type Request = { number: number, step: number, kind: "fetch" | "xhr" | "beacon" | "socket" | "form", method: string, url: string, isSameOrigin: boolean, isSure: boolean, body: string, headers?: Array<string>, sendsCookies?: boolean, canWait?: boolean };
  type Ending = { number: number, status: number | "sent" | "cancelled" | "network error" };
  type Status = { title: string, url: string, isLoaded: boolean, secondsOpen: number, secondsSinceChange: number, isAnimating: boolean, isBusy: boolean, hasEditedForm: boolean, hasHappenings: boolean, focus: number | null };
  type Snapshot = { facts: Array<Fact>, isCut: boolean };
  type Identity = { role: string, name: string, row: string };
  type Named = { element: number, role: string, name: string, isInDialog: boolean };
  type Control = { element: number, role: string, name: string, row: string, rowElement: number | null, isInRealRow: boolean, dialog: string | null, nativeKind: string, attributes: Array<string>, popup: string, field: number, isDisclosure: boolean, isField: boolean, holdsChoice: boolean, isInSearch: boolean, isInScope: boolean, isSecret: boolean, isDisabled: boolean, isInert: boolean, isMarkedAsk: boolean, submits: boolean, resets: boolean, link: Link | null, form: Form | null };
  type Link = { url: string, isSameOrigin: boolean, written: string, hasAnchor: boolean, isDownload: boolean };
  type Form = { title: string, url: string, isSameOrigin: boolean, method: string, statesAction: boolean, attributes: Array<string>, button: string, isMarkedSearch: boolean, hasQueryField: boolean, overridesMethod: boolean, hasSecret: boolean, isMarkedAsk: boolean };
  type State = { tag: string, isInScope: boolean, isRendered: boolean, isDisabled: boolean, isReadonly: boolean, isExpanded: boolean, isHalfChecked: boolean, hasFocus: boolean, isScriptControlled: boolean, face: number, userEdits: number, text: string, least: number | null, most: number | null, step: number | null, now: number | null, spoken: string };
  type Obstacle = { kind: "not shown" | "hidden" | "dialog" | "element", name?: string, mayBeSuggestions?: boolean };
  type ChangedField = { label: string, isSecret?: boolean, before?: Value, after?: Value };
  type Happening = { kind: "alert" | "confirm" | "prompt" | "tab" | "download" | "submit" | "invalid" | "left", text?: string, label?: string, wentAhead?: boolean | null };
  type Arrival = { status: number, askedAt: number };
  type FieldFacts = { element: number, tag: string, type: string, role: string, isEntry: boolean, isEditor: boolean, isToggle: boolean, isMultiple: boolean, isReadonly: boolean, isUnseen: boolean, looksClickable: boolean, offersList: boolean, opens: string, members: "radios" | "toggles" | "segments" | "characters" | null, transfer: Transfer | null, maxLength: number | null, characterBoxes: number, inputMode: string, placeholder: string, hints: string, language: Language, complaint: string };
  type Transfer = { available: number, chosen: number, buttons: Array<Button>, filters: Array<number> };
  type Button = { element: number, name: string, isBareIcon?: boolean, opensList?: boolean };
  type Language = { tag: string, decimalMark: string, dateOrder: Array<string>, monthNames: Array<Array<string>> };
  type Option = { element: number, label: string, isChosen: boolean, isDisabled: boolean, code: string, lines?: Array<string>, isBlank?: boolean, isLink?: boolean, isNative?: boolean, depth?: number | null };
  type Marks = { signs: Array<string>, hasOwnRow: boolean };
  type Box = { entry: number | null, hiddenSelect: number | null, buttons: Array<Button>, removers: Array<Button> };
  type Popup = { element: number | null, isOpen: boolean, isMultiple: boolean, isBusy: boolean, holdsFocus: boolean, search: number | null, options: Array<Option>, isVirtual: boolean, message: string };
  type Picker = { month: Month | null, clock: Array<number>, half: Button | null };
  type Month = { heading: string, days: Array<number>, yearChooser: number | null, arrows: Array<Button> };
  type EditorCopy = { element: number, hasEmbeds: boolean, blankEnd: number };

  interface Script {
    status(): Status;
    read(root: number | null, resumes: boolean): Snapshot | null;
    identify(elements: Array<number>): Array<Identity | null>;
    controls(): Array<Named>;
    describe(element: number): Control;
    inspect(element: number): State;
    obstacle(element: number): Obstacle | null;
    changedFields(element: number): Array<ChangedField>;
    takeMessages(): Array<string>;
    reserveRefs(count: number): number;
    beginStep(number: number, element: number | null): void;
    endStep(): Array<Happening>;
    release(request: number, goes: boolean): void;
    swapKept(text: string): string;
    arrival(): Arrival | null;
    send(element: number, input: "click" | "double" | "right" | "hover" | "unhover" | "press" | "double_press" | "press_beside" | "uncheck" | "focus" | "blur" | "change" | "press_key" | "key" | "type_key" | "replace" | "select_all" | "erase" | "paste" | "caret_to_end", text?: string): void;
    scroll(element: number | null, to: "down" | "up" | "bottom" | "top" | "right" | "left" | "first option" | "next options"): boolean;
    field(element: number): FieldFacts;
    value(field: number): Value;
    options(field: number): Array<Option>;
    marks(field: number): Marks;
    wouldSend(pressed: number, field: number): boolean;
    box(field: number): Box;
    expectPopup(field: number): void;
    popup(field: number): Popup;
    picker(field: number): Picker;
    choose(select: number, options: Array<number>): void;
    pressTrack(thumb: number, fraction: number): void;
    copyEditor(editor: number): EditorCopy;
    restoreEditor(editor: number, copy: number, text: string): void;
    setUserEdits(field: number, count: number): void;
  }
}
