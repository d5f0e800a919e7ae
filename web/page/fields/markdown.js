// An editor's blocks, written as Markdown. `pagehand/rich_text/markdown.py` reads this back.

import { EMBED } from "./document.js";

const DELIMITERS = /** @type {Record<string, string>} */ ({ strike: "~~", strong: "**", em: "*" });
const INDENTS = /** @type {Record<string, string>} */ ({ blockquote: "> ", ul: "  ", ol: "   " });
const BULLETS = /** @type {Record<string, string>} */ ({ blockquote: "> ", ul: "- ", ol: "1. " });

/** Empty paragraphs are left out, since Markdown cannot hold them. @param {Facts.Block[]} blocks */
export function markdownOf(blocks) {
  const shown = blocks.filter((block) => block.kind === "cell" || block.runs.some((run) => run.text.trim()));
  const indentOf = (/** @type {string[]} */ containers) => containers.map((each) => INDENTS[each]).join("");
  let [text, rows, cells] = ["", 0, 0];
  shown.forEach((block, index) => {
    const { kind, containers, isContinued } = block;
    const [before, after] = [shown[index - 1], shown[index + 1]];
    if (kind === "cell") {
      if (before?.kind !== "cell") [rows, cells] = [0, 0];
      if (!isContinued || !cells) text += `${cells ? "\n" : before ? "\n\n" : ""}|`;
      text += ` ${inlineOf(block.runs).replaceAll("|", "\\|")} |`;
      cells++;
      const endsRow = after?.kind !== "cell" || !after.isContinued;
      if (endsRow && !rows++) text += `\n|${" --- |".repeat(cells)}`;
      return;
    }
    const item = isContinued ? -1 : containers.findLastIndex((each) => each !== "blockquote");
    const opening = containers.map((each, depth) => (depth === item ? BULLETS : INDENTS)[each]).join("");
    const shared = containers.filter((each, depth) => before?.containers[depth] === each);
    if (before)
      text += item >= 0 && shared.length && shared[0] !== "blockquote" ? "\n" : `\n${indentOf(shared).trimEnd()}\n`;
    text += opening + contentOf(block).replaceAll("\n", `\n${indentOf(containers)}`);
  });
  return text;
}

/** @param {Facts.Block} block */
function contentOf({ kind, runs }) {
  if (kind === "code") {
    const code = runs.map((run) => run.text).join("");
    return `${fenceFor(code, 3)}\n${code}\n${fenceFor(code, 3)}`;
  }
  if (runs.length === 1 && runs[0].marks[0] === "rule") return "---";
  const text = inlineOf(runs);
  if (kind !== "p") return `${"#".repeat(Number(kind[1]))} ${text.replace(/ #+$/, (end) => ` \\${end.trim()}`)}`;
  return text.replace(/^(?=#{1,6}( |$)|>|[-+]( |$)|-[- ]{2,}$)/, "\\").replace(/^(\d+)([.)]( |$))/, "$1\\$2");
}

/** @param {string} code @param {number} least */
function fenceFor(code, least) {
  return "`".repeat(Math.max(least, ...(code.match(/`+/g) ?? []).map((ticks) => ticks.length + 1)));
}

/** @param {Facts.Run[]} runs */
function inlineOf(runs) {
  /** @type {string[]} */
  let open = [];
  let [text, gap] = ["", ""];
  const closeFrom = (/** @type {number} */ depth) => {
    for (const mark of open.splice(depth).reverse()) text += DELIMITERS[mark] ?? `](${addressOf(mark.slice(5))})`;
  };
  for (const run of runs) {
    // Emphasis may neither begin nor end with a space.
    const [, before, words, after] = /^(\s*)(.*?)(\s*)$/s.exec(run.text) ?? [];
    gap += before;
    if (!words) continue;
    const marks = [...run.marks.filter((mark) => /^link /.test(mark)), ...run.marks.filter((mark) => DELIMITERS[mark])];
    const ended = open.findIndex((mark) => !marks.includes(mark));
    if (ended >= 0) closeFrom(ended);
    const begun = marks.filter((mark) => !open.includes(mark));
    text += gap + begun.map((mark) => DELIMITERS[mark] ?? "[").join("") + wordsOf(words, run.marks);
    [open, gap] = [[...open, ...begun], after];
  }
  closeFrom(0);
  return text.trim().replaceAll("\n", "<br>");
}

/** @param {string} address */
function addressOf(address) {
  return /[\s()]/.test(address) ? `<${address}>` : address;
}

/** @param {string} words @param {string[]} marks */
function wordsOf(words, marks) {
  if (words === EMBED) {
    const [, address = "embed", ...alt] = marks.find((mark) => /^embed /.test(mark))?.split(" ") ?? [];
    return `![${alt.join(" ")}](${address})`;
  }
  if (marks.includes("code")) {
    const pad = /^`|`$/.test(words) ? " " : "";
    return fenceFor(words, 1) + pad + words + pad + fenceFor(words, 1);
  }
  const escaped = words.replace(/[*`]|\\(?![\p{L}\d ])|~(?=~)|(?<![\p{L}\d])_|_(?![\p{L}\d])|\](?=\()/gu, "\\$&");
  return marks.some((mark) => /^link /.test(mark)) ? escaped.replace(/(?<!\\)[[\]]/g, "\\$&") : escaped;
}
