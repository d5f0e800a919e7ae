import * as ck from "ckeditor5";
import "ckeditor5/ckeditor5.css";
import { holder, HTML } from "../parts/sample.js";

const element = holder("Story");
const plugins = [ck.Essentials, ck.Paragraph, ck.Heading, ck.Bold, ck.Italic, ck.Underline, ck.Link, ck.List];
plugins.push(ck.BlockQuote, ck.Table, ck.Alignment, ck.Image);
const ready = ck.ClassicEditor.create(element, { licenseKey: "GPL", plugins, label: "Story" });
let editor;
globalThis.load = async (html = HTML) => (editor = await ready).setData(html);
globalThis.state = globalThis.html = () => editor.getData();
