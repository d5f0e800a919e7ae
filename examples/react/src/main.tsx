import { useActions } from "pagehand/react";
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { z } from "zod";
import { api, zodAction } from "./pagehand";

// This bundle runs first, so it chooses how the shared runtime asks and what it draws.
const runtime = api.then(({ createDomConfirm, createDomFeedback, getSharedActionRuntime }) =>
  getSharedActionRuntime({ confirm: createDomConfirm(), feedback: createDomFeedback() }),
);

const Line = z.strictObject({
  tea: z.enum(["assam", "sencha", "rooibos"]),
  packs: z.int().min(1).max(20).describe("How many packs of 100 g"),
});

function Basket() {
  const [lines, setLines] = useState<z.input<typeof Line>[]>([]);
  useActions(
    runtime,
    [
      zodAction(Line, {
        name: "add_to_basket",
        description: "Add packs of one tea to the basket",
        label: ({ tea, packs }) => `Add ${packs} × ${tea}`,
        run(line, ctx) {
          const basket = [...lines, line];
          setLines(basket);
          ctx.feedback.highlight("#basket ul");
          return { basket };
        },
      }),
      {
        name: "empty_basket",
        description: "Remove everything from the basket",
        policy: "confirm",
        confirmPrompt: () => `Remove ${lines.length} lines from the basket?`,
        run() {
          setLines([]);
          return { basket: [] };
        },
      },
    ],
    { title: "Tea shop", summary: `${lines.length} lines in the basket`, revision: () => lines },
  );
  return (
    <section>
      <h2>Basket</h2>
      <ul>
        {lines.map(({ tea, packs }, index) => (
          <li key={index}>{`${packs} × ${tea}`}</li>
        ))}
      </ul>
      <button onClick={() => setLines([...lines, { tea: "assam", packs: 1 }])}>Add assam</button>{" "}
      <button onClick={async () => (await api).mountInspector(await runtime)}>Inspect the actions</button>
    </section>
  );
}

createRoot(document.getElementById("basket")!).render(
  <StrictMode>
    <Basket />
  </StrictMode>,
);
