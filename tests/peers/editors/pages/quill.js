import Quill from "quill";
import "quill/dist/quill.snow.css";
import { holder, HTML } from "../parts/sample.js";

const quill = new Quill(holder("Story"), { theme: "snow" });
quill.root.ariaLabel = "Story";
globalThis.load = (html = HTML) => {
  quill.setContents(quill.clipboard.convert({ html }));
  quill.history.clear();
};
globalThis.state = () => quill.getContents().ops;
globalThis.html = () => quill.getSemanticHTML().replaceAll("&nbsp;", " ");
