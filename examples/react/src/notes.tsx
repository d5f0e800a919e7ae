import { useActions } from "pagehand/react";
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { z } from "zod";
import { api, zodAction } from "./pagehand";

const runtime = api.then(({ getSharedActionRuntime }) => getSharedActionRuntime());

const Note = z.strictObject({ text: z.string().max(200) });

function DeliveryNote() {
  const [text, setText] = useState("");
  useActions(runtime, [
    zodAction(Note, {
      name: "set_delivery_note",
      description: "Replace the note for the courier",
      run(note, ctx) {
        setText(note.text);
        ctx.onUndo(() => setText(text));
        return note;
      },
    }),
  ]);
  return (
    <p>
      <label>
        Delivery note <input value={text} onChange={(event) => setText(event.target.value)} />
      </label>
    </p>
  );
}

createRoot(document.getElementById("notes")!).render(
  <StrictMode>
    <DeliveryNote />
  </StrictMode>,
);
