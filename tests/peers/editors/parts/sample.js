// Every page defines `state()`, which gives its editor's document as the editor itself holds it.

export const HTML = `<h2>Opening hours</h2>
<p>We open at <strong>nine</strong> on weekdays. See <a href="/terms">the terms</a> first.</p>
<ul><li>Bring a <em>coat</em></li><li>Leave the dog</li></ul>
<p>Please <u>ring twice</u> at the door.</p>
<p>Yours truly</p>`.replaceAll("\n", "");

/** Only some of these lines are in view, and so drawn. */
export const CODE = Array.from({ length: 300 }, (_, at) => `${at % 2 ? "    " : ""}const n${at} = [${at}];`).join("\n");

export function nodesOf(html) {
  return document.createRange().createContextualFragment(html);
}

export function holder(label) {
  document.body.append(nodesOf(`<div><p>${label}</p><div style="min-height: 120px"></div></div>`));
  return document.body.lastElementChild.lastElementChild;
}
