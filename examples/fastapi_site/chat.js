// Every page runs this afresh. The panel reopens the tab's conversation, and carries on with this page's actions.

import { ActionError, getSharedActionRuntime, mountAssistant } from "/pagehand/pagehand.mjs";

const openNote = {
  name: "open_note",
  description: "Go to the page of one note.",
  inputSchema: { type: "object", properties: { id: { type: "integer" } }, required: ["id"] },
  label: ({ id }) => `Open note ${id}`,
  async run({ id }, ctx) {
    if (!(await fetch(`/notes/${id}`)).ok) throw new ActionError(`There is no note ${id}`);
    ctx.afterResponse(() => location.assign(`/notes/${id}`));
    return { opening: id };
  },
};

const readPage = {
  name: "read_page",
  description: "Read the note on this page.",
  label: "Read the note",
  run: () => document.querySelector("main").innerText,
};

const runtime = getSharedActionRuntime();
runtime.register(location.pathname === "/" ? [openNote] : [openNote, readPage], { title: document.title });
const chat = await mountAssistant("#chat", { runtime, endpoint: "/assistant" });

// A note is deleted on the server, which leaves this page out of date, so its content is fetched again.
let lastDeletion;
chat.subscribe(async ({ steps }) => {
  const deletion = steps.findLast(({ name, status }) => name === "delete_note" && status === "ok")?.id;
  if (deletion === lastDeletion) return;
  lastDeletion = deletion;
  const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  document.querySelector("main").replaceWith(fresh.querySelector("main"));
});
