// What takes files on a page: a file input, the button or box that is drawn in place of a hidden one, and a drop zone.

import { ANY_CONTROL } from "../reading/labels.js";
import { nameOf } from "../reading/names.js";
import { CONTROL_ROLES, roleOf } from "../reading/roles.js";
import { isWithheld } from "../scope.js";
import { isSeen } from "../seeing/sight.js";
import { squeeze } from "../reading/text.js";
import { labelStandingInFor } from "../seeing/surroundings.js";
import { all, ancestorsOf, closestAcross, isRendered, matches, parentOf, rootOf } from "../tree.js";

const FILE_INPUT = "input[type=file i]";
const BUTTON = "button, a, [role=button], input[type=button], [onclick]";
const LONGEST_WORDS = 160;
const LEVELS_OF_A_ZONE = 3;

const A_FILE =
  /\b(files?|images?|photos?|pictures?|documents?|pdfs?|csv|videos?|attachments?|avatar|logo|computer|device)\b|datei|bild|fichier|archivo|imagen|arquivo|ficheiro|foto|bestand|plik|файл|文件|檔案|ファイル|파일|ملف|صور/i;
const UPLOADING =
  /\b(upload|attach|browse|import)|hochladen|anhängen|durchsuchen|télévers|joindre|parcourir|subir|adjuntar|examinar|anexar|carregar|carica|allega|sfoglia|bladeren|prześlij|загруз|прикреп|上传|上傳|アップロード|添付|업로드|첨부|رفع|إرفاق/i;
const CHOOSING =
  /\b(choose|select|pick|add|change|replace|from)\b|wählen|hinzufügen|choisir|ajouter|elegir|selec|escolh|scegli|kie[sz]|wybierz|выб|选择|選擇|選択|선택|اخت|إضافة/i;
const DROPPING =
  /\b(drop|drag)\b|ziehen|ablegen|glisse|dépose|arrastr|suelt|arrast|trascina|sleep|przeciągnij|перетащ|拖|ドラッグ|ドロップ|드래그|끌어|اسحب|أفلت/i;

/** The input whose chooser each control was last seen to open. @type {WeakMap<AnyElement, AnyElement>} */
export const openedBy = new WeakMap();
/** For each root, the hidden input behind each stand-in. It is dropped as soon as the page's own code can run again. @type {WeakMap<Node, Map<AnyElement | undefined, AnyElement>> | undefined} */
let inputsByRoot;

/** @param {AnyElement} element */
export function isFileInput(element) {
  return element.localName === "input" && element.type === "file";
}

/** Whether a control's words offer to choose a file, as "Upload" and "Add a photo" do. @param {string} words */
function offersFiles(words) {
  return words.length < LONGEST_WORDS && (UPLOADING.test(words) || (CHOOSING.test(words) && A_FILE.test(words)));
}

/** The button or box that a user sees in place of a hidden file input. A plain label is none. @param {AnyElement} input @returns {AnyElement | undefined} */
export function standInFor(input) {
  if (!isFileInput(input) || isSeen(input) || isWithheld(input)) return undefined;
  const label = labelStandingInFor(input);
  if (label) return CONTROL_ROLES.has(roleOf(label)) ? label : undefined;
  const parent = parentOf(input);
  const around = closestAcross(parent, (up) => roleOf(up) === "button");
  if (around) return isSeen(around) ? around : undefined;
  // One that is only transparent takes the pointer itself.
  if (!parent || (isRendered(input) && !matches(input, '[tabindex="-1"], [aria-hidden=true]'))) return undefined;
  const others = all(parent, `${ANY_CONTROL}, ${BUTTON}`).filter((other) => other !== input);
  // A button that has a wrapper to itself and the input needs no words to say what it is for.
  const isAlone = others.length === 1 && !matches(parent, "form, body, li, td");
  const buttons = others.filter(
    (other) => matches(other, BUTTON) && isSeen(other) && (isAlone || offersFiles(nameOf(other, "button"))),
  );
  if (others.length) return buttons.length === 1 && !others.some(isFileInput) ? buttons[0] : undefined;
  const isSmall =
    !roleOf(parent) && parent.localName !== "body" && (parent.textContent ?? "").length < 4 * LONGEST_WORDS;
  return isSmall && isSeen(parent) && parent.childNodes.length > 1 ? parent : undefined;
}

/** @param {AnyElement} element */
function inputBehind(element) {
  if (!inputsByRoot) queueMicrotask(() => (inputsByRoot = undefined));
  inputsByRoot ??= new WeakMap();
  const root = rootOf(element);
  if (!inputsByRoot.has(root)) {
    // Naming a button may ask this again.
    const inputs = new Map();
    inputsByRoot.set(root, inputs);
    for (const input of all(root, FILE_INPUT)) inputs.set(standInFor(input), input);
  }
  return inputsByRoot.get(root)?.get(element);
}

/** The file input that this element is, labels, stands in for, or has opened. @param {AnyElement} element @returns {AnyElement | undefined} */
export function fileInputOf(element) {
  const own = element.localName === "label" ? (element.control ?? element) : element;
  return isFileInput(own) ? own : (openedBy.get(element) ?? inputBehind(element));
}

/** Whether the element's own text asks for files to be dropped on it. @param {AnyElement} element */
function invitesDrop(element) {
  let node = element.firstChild;
  while (node && !(node.nodeType === Node.TEXT_NODE && DROPPING.test(node.nodeValue ?? ""))) node = node.nextSibling;
  const words = node ? squeeze(element.textContent) : "";
  if (words.length > LONGEST_WORDS || !A_FILE.test(words) || element.isContentEditable) return false;
  return !ancestorsOf(element, LEVELS_OF_A_ZONE).some(fileInputOf);
}

/** How the markup shows that an element takes files, if it does. @param {AnyElement} element @returns {Facts.Control["takesFiles"]} */
export function takesFiles(element, role = roleOf(element)) {
  if (role && role !== "button" && role !== "link" && role !== "menuitem") return "";
  const input = fileInputOf(element);
  if (input && (element.contains(input) || element.control === input)) return "input";
  return input ? "chooser" : invitesDrop(element) ? "drop" : "";
}

/** The same, with a guess from its name. @param {AnyElement} element @param {string} name @returns {Facts.Control["takesFiles"]} */
export function mayTakeFiles(element, name) {
  return takesFiles(element) || (offersFiles(name) ? "by its name" : "");
}

/** The names of the files that the element holds, or null if it is nothing that keeps any. @param {AnyElement} element @returns {Facts.Value} */
export function fileNamesIn(element) {
  const input = fileInputOf(element);
  if (!input?.isConnected || isWithheld(input)) return null;
  const names = [...input.files].map((file) => squeeze(file.name));
  return input.multiple ? names : (names[0] ?? "");
}

/** What the outline says of an element that takes files. @param {AnyElement} element */
export function fileStatesOf(element) {
  const input = fileInputOf(element);
  const accept = squeeze(input?.accept).slice(0, LONGEST_WORDS);
  return ["file", accept && `accept=${accept}`, input?.multiple && "multiple", input?.required && "required"].filter(
    Boolean,
  );
}
