import { Dialog } from "radix-ui";
import { Controlled, save, show } from "../parts/controlled.jsx";
import { RadixSelect } from "../parts/radix-select.jsx";
import { COUNTRIES } from "../parts/state.js";
import "../parts/radix.css";

show(
  <Controlled label="open" initial={false}>
    {(isOpen, setOpen) => (
      <Dialog.Root open={isOpen} onOpenChange={setOpen}>
        <h1>Suppliers</h1>
        <Dialog.Trigger>Add supplier</Dialog.Trigger>
        <Dialog.Portal>
          <Dialog.Overlay className="overlay" />
          <Dialog.Content aria-describedby={undefined}>
            <Dialog.Title>New supplier</Dialog.Title>
            <form onSubmit={(event) => (save(event), setOpen(false))}>
              <Controlled label="Company" initial="">
                {(value, set, label) => (
                  <label>
                    {label} <input required value={value} onChange={(event) => set(event.target.value)} />
                  </label>
                )}
              </Controlled>
              <RadixSelect label="Country" initial="id:Chile" options={COUNTRIES} />
              <Dialog.Close>Cancel</Dialog.Close>
              <button>Save</button>
            </form>
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
    )}
  </Controlled>,
);
