import { Editor } from "@tiptap/core";
import Image from "@tiptap/extension-image";
import StarterKit from "@tiptap/starter-kit";
import { holder, HTML } from "../parts/sample.js";

const element = holder("Story");
let editor;
globalThis.load = (content = HTML) => {
  editor?.destroy();
  editor = new Editor({ element, extensions: [StarterKit, Image], content });
};
globalThis.state = () => editor.getJSON();
globalThis.html = () => editor.getHTML();
