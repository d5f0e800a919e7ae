import ace from "ace-builds";
import { basicSetup, EditorView } from "codemirror";
import CodeMirror from "codemirror5";
import "codemirror5/lib/codemirror.css";
import * as monaco from "monaco-editor/editor/editor.api.js";
import { CODE, holder } from "../parts/sample.js";

const area = holder("").appendChild(Object.assign(document.createElement("textarea"), { value: CODE }));
area.before(Object.assign(document.createElement("label"), { htmlFor: (area.id = "five"), textContent: "Five" }));
const five = CodeMirror.fromTextArea(area, { lineNumbers: true });
const short = EditorView.theme({ "&": { height: "120px" } });
const six = new EditorView({ doc: CODE, parent: holder("Six"), extensions: [basicSetup, short] });
const aceEditor = ace.edit(holder("Ace"), { value: CODE });

globalThis.monaco = monaco;
// Monaco would otherwise fetch a worker, which it needs only for suggestions and the like.
globalThis.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob())) };
const windows = CODE.replaceAll("\n", "\r\n");
const monacoEditor = monaco.editor.create(holder("Monaco"), { value: windows, ariaLabel: "Monaco" });

CodeMirror(holder("Fixed"), { value: "fixed", readOnly: true });
CodeMirror(holder("Password"), { value: "hunter2" });

globalThis.state = () => ({
  Five: five.getValue(),
  Six: six.state.doc.toString(),
  Ace: aceEditor.getValue(),
  Monaco: monacoEditor.getValue(),
});
