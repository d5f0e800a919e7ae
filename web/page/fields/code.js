// Code editors. They draw only the lines in view, and take keys through a hidden field, so neither ARIA nor a user's
// events give their whole text. This is the one place that uses a library's own API.

/** @typedef {{line: number, ch: number}} Position */
/**
 * @typedef {object} Code
 * @property {() => string} text with "\n" between its lines
 * @property {(from: Position, to: Position, text: string) => unknown} change as one edit in the editor's own history
 * @property {() => boolean} isReadonly
 * @property {string | null} [label]
 */

/** Each editor by the class of its outermost element. @type {Record<string, (root: AnyElement) => Code | undefined>} */
const ADAPTERS = {
  CodeMirror: ({ CodeMirror: editor }) =>
    editor && {
      text: () => editor.getValue("\n"),
      change: (from, to, text) => editor.replaceRange(text, from, to),
      isReadonly: () => editor.isReadOnly(),
      label: editor.getOption("screenReaderLabel"),
    },

  "cm-editor"(root) {
    const content = /** @type {AnyElement | null} */ (root.querySelector(".cm-content"));
    const view = content?.cmTile?.root?.view ?? content?.cmView?.rootView?.view;
    const offsetOf = (/** @type {Position} */ { line, ch }) => view.state.doc.line(line + 1).from + ch;
    return (
      view && {
        text: () => view.state.doc.toString(),
        change(from, to, text) {
          const insert = text.replaceAll("\n", view.state.lineBreak);
          view.dispatch({ changes: { from: offsetOf(from), to: offsetOf(to), insert }, userEvent: "input.paste" });
        },
        isReadonly: () => view.state.readOnly || !content?.isContentEditable,
        label: content?.ariaLabel,
      }
    );
  },

  ace_editor({ env }) {
    const pointOf = (/** @type {Position} */ { line, ch }) => ({ row: line, column: ch });
    return (
      env?.editor && {
        text: () => env.editor.session.doc.getAllLines().join("\n"),
        change: (from, to, text) => env.editor.session.replace({ start: pointOf(from), end: pointOf(to) }, text),
        isReadonly: () => env.editor.getReadOnly(),
        label: env.editor.getOption("textInputAriaLabel"),
      }
    );
  },

  "monaco-editor"(root) {
    const { monaco } = /** @type {any} */ (root.ownerDocument.defaultView);
    const editor = monaco?.editor?.getEditors?.().find((/** @type {any} */ each) => each.getDomNode() === root);
    return (
      editor && {
        text: () => editor.getModel().getLinesContent().join("\n"),
        change(from, to, text) {
          editor.pushUndoStop();
          editor.executeEdits("", [
            { range: new monaco.Range(from.line + 1, from.ch + 1, to.line + 1, to.ch + 1), text },
          ]);
          editor.pushUndoStop();
        },
        isReadonly: () => editor.getOption(monaco.editor.EditorOption.readOnly),
        label: editor.getRawOptions().ariaLabel,
      }
    );
  },
};
const CLASSES = Object.keys(ADAPTERS);
const ANY_EDITOR = CLASSES.map((name) => `.${name}`).join();

/** The code editor whose outermost element this is. @param {AnyElement} element */
export function codeEditorOf(element) {
  if (element.localName !== "div" && element.localName !== "pre") return undefined;
  const name = CLASSES.find((each) => element.classList.contains(each));
  return name ? ADAPTERS[name](element) || undefined : undefined;
}

/** Whether this is the field through which a code editor takes its keys. @param {AnyElement} element */
export function servesCodeEditor(element) {
  const root = /** @type {AnyElement | null | undefined} */ (element.parentElement?.closest(ANY_EDITOR));
  return Boolean(root && codeEditorOf(root));
}

/** Only the lines that differ are written, so the others keep their marks and folds. @param {AnyElement} element @param {string} text */
export function setCode(element, text) {
  const code = codeEditorOf(element);
  if (!code || code.text() === text) return;
  const [old, lines] = [code.text().split("\n"), text.split("\n")];
  let [head, tail] = [0, 0];
  const leavesALine = () => head + tail < Math.min(old.length, lines.length) - 1;
  while (leavesALine() && old[head] === lines[head]) head++;
  while (leavesALine() && old.at(-1 - tail) === lines.at(-1 - tail)) tail++;
  const last = old.length - 1 - tail;
  const changed = lines.slice(head, lines.length - tail).join("\n");
  code.change({ line: head, ch: 0 }, { line: last, ch: old[last].length }, changed);
}
