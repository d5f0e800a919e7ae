// `draw(options)` makes the page anew. `state()` gives each list's order as React holds it.
import {
  closestCenter,
  DndContext,
  DragOverlay,
  PointerSensor,
  useDroppable,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { arrayMove, SortableContext, useSortable, verticalListSortingStrategy } from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { FRUIT } from "../parts/lists.js";

function Item({ id, hasHandle, height }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  const grip = { ...attributes, ...listeners };
  const style = { transform: CSS.Translate.toString(transform), transition, height, padding: 6, border: "1px solid" };
  return (
    <div ref={setNodeRef} style={style} {...(hasHandle ? {} : grip)}>
      {hasHandle && (
        <button aria-label="Reorder" {...grip}>
          ⠿
        </button>
      )}
      {id}
    </div>
  );
}

function Column({ title, names, hasHandle, isUneven }) {
  const { setNodeRef } = useDroppable({ id: title, disabled: names.length > 0 });
  return (
    <section ref={setNodeRef} style={{ width: 250, minHeight: 150 }}>
      <h2>{title}</h2>
      <SortableContext items={names} strategy={verticalListSortingStrategy}>
        {names.map((id) => (
          <Item key={id} id={id} hasHandle={hasHandle} height={isUneven ? [20, 200, 20, 90][FRUIT.indexOf(id)] : 20} />
        ))}
      </SortableContext>
    </section>
  );
}

function Board({ activationConstraint, hasOverlay, ...looks }) {
  const [lists, setLists] = useState({ Fruit: FRUIT, Basket: ["Fig", "Grape"], Bin: [] });
  const [held, setHeld] = useState(null);
  globalThis.state = () => lists;
  const listOf = (id) => Object.keys(lists).find((title) => title === id || lists[title].includes(id));
  const onDragOver = ({ active, over }) => {
    const [from, to] = [listOf(active.id), over && listOf(over.id)];
    if (!to || from === to) return;
    const joined = lists[to].toSpliced(Math.max(lists[to].indexOf(over.id), 0), 0, active.id);
    setLists({ ...lists, [from]: lists[from].filter((id) => id !== active.id), [to]: joined });
  };
  const onDragEnd = ({ active, over }) => {
    const [title, names] = [listOf(active.id), lists[listOf(active.id)]];
    globalThis.drops++;
    setHeld(null);
    if (!names.includes(over?.id)) return;
    setLists({ ...lists, [title]: arrayMove(names, names.indexOf(active.id), names.indexOf(over.id)) });
  };
  return (
    <DndContext
      sensors={useSensors(useSensor(PointerSensor, { activationConstraint }))}
      collisionDetection={closestCenter}
      onDragStart={({ active }) => setHeld(active.id)}
      {...{ onDragOver, onDragEnd }}
    >
      <main style={{ display: "flex", gap: 20, alignItems: "start" }}>
        {Object.entries(lists).map(([title, names]) => (
          <Column key={title} {...{ title, names }} {...looks} />
        ))}
      </main>
      {hasOverlay && <DragOverlay>{held && <div style={{ padding: 6 }}>{held}</div>}</DragOverlay>}
    </DndContext>
  );
}

const root = createRoot(document.body.appendChild(document.createElement("div")));
let draws = 0;
globalThis.draw = (options) => {
  globalThis.drops = 0;
  flushSync(() => root.render(<Board key={++draws} {...options} />));
};
