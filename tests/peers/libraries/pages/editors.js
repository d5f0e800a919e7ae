import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
import Quill from "quill";
import "quill/dist/quill.snow.css";
import { byId } from "../parts/plain-form.js";
import { report } from "../parts/state.js";

const quill = new Quill(byId("story"), { theme: "snow" });
quill.root.ariaLabel = "Story";
report("Story", () => quill.getSemanticHTML().replaceAll("&nbsp;", " "));

const tiptap = new Editor({
  element: byId("letter"),
  extensions: [StarterKit],
  content: "<h2>Dear all</h2><ul><li><p>One <em>thing</em></p></li></ul><p>Yours</p>",
  editorProps: { attributes: { "aria-label": "Letter" } },
});
report("Letter", () => tiptap.getHTML());
