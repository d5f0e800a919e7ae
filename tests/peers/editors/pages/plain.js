import { holder, HTML, nodesOf } from "../parts/sample.js";

const editor = Object.assign(holder("Story"), { contentEditable: true });
globalThis.load = (html = HTML) => editor.replaceChildren(nodesOf(html));
globalThis.state = globalThis.html = () => editor.getHTML();
