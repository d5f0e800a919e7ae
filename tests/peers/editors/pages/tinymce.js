import tinymce from "tinymce";
import "tinymce/icons/default";
import "tinymce/models/dom";
import "tinymce/plugins/lists";
import "tinymce/skins/ui/oxide/skin.css";
import "tinymce/themes/silver";
import { holder, HTML } from "../parts/sample.js";

const target = holder("Story");
const options = { license_key: "gpl", plugins: "lists", skin: false, content_css: false, convert_urls: false };
const ready = tinymce.init({ target, ...options, height: 500 });
ready.then(([editor]) => (editor.getBody().ariaLabel = "Story"));
globalThis.load = async (html = HTML) => (await ready)[0].resetContent(html);
globalThis.state = globalThis.html = () => tinymce.activeEditor.getContent();
