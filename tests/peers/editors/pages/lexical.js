import { createEmptyHistoryState, registerHistory } from "@lexical/history";
import { $generateHtmlFromNodes, $generateNodesFromDOM } from "@lexical/html";
import { LinkNode } from "@lexical/link";
import { ListItemNode, ListNode, registerList } from "@lexical/list";
import { HeadingNode, QuoteNode, registerRichText } from "@lexical/rich-text";
import { $getRoot, createEditor } from "lexical";
import { holder, HTML, nodesOf } from "../parts/sample.js";

const root = Object.assign(holder("Story"), { contentEditable: true, role: "textbox" });
document.head.append(nodesOf("<style>.under {text-decoration: underline} .slant {font-style: italic}</style>"));
let editor;
globalThis.load = (html = HTML) => {
  editor?.setRootElement(null);
  editor = createEditor({
    nodes: [HeadingNode, QuoteNode, ListNode, ListItemNode, LinkNode],
    theme: { text: { underline: "under", italic: "slant" } },
    onError: console.error,
  });
  editor.setRootElement(root);
  registerRichText(editor);
  registerList(editor);
  registerHistory(editor, createEmptyHistoryState(), 300);
  const page = new DOMParser().parseFromString(html, "text/html");
  editor.update(() => $getRoot().append(...$generateNodesFromDOM(editor, page)), { discrete: true });
};
globalThis.state = () => editor.getEditorState().toJSON();
globalThis.html = () => editor.read(() => $generateHtmlFromNodes(editor));
