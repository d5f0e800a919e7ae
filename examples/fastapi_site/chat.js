// Every page runs this afresh. The panel reopens the tab's conversation, and carries on with this page's actions.

import { getSharedActionRuntime, mountAssistant } from "/pagehand/pagehand.mjs";

const openNote = {
  name: "open_note",
  description: "Go to the page of one note.",
  inputSchema: { type: "object", properties: { id: { type: "integer" } }, required: ["id"] },
  label: ({ id }) => `Open note ${id}`,
  run({ id }, ctx) {
    ctx.afterResponse(() => location.assign(`/notes/${id}`));
    return { opening: id };
  },
};

const readPage = {
  name: "read_page",
  description: "Read the note on this page.",
  label: "Read the note",
  run: () => document.querySelector("main p").textContent,
};

const runtime = getSharedActionRuntime();
runtime.register(location.pathname === "/" ? [openNote] : [openNote, readPage], { title: document.title });
await mountAssistant("#chat", { runtime, endpoint: "/assistant" });
