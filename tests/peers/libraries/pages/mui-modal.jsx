import { Button, Dialog, DialogActions, DialogContent, DialogTitle, MenuItem, TextField } from "@mui/material";
import { Controlled, save, show } from "../parts/controlled.jsx";
import { COUNTRIES } from "../parts/state.js";

const Text = ({ label, initial, ...props }) => (
  <Controlled {...{ label, initial }}>
    {(value, set) => (
      <TextField fullWidth {...{ label, value, ...props }} onChange={(event) => set(event.target.value)} />
    )}
  </Controlled>
);

show(
  <Controlled label="open" initial={false}>
    {(isOpen, setOpen) => (
      <>
        <h1>Suppliers</h1>
        <Button onClick={() => setOpen(true)}>Add supplier</Button>
        <Dialog open={isOpen} onClose={() => setOpen(false)}>
          <DialogTitle>New supplier</DialogTitle>
          <form onSubmit={(event) => (save(event), setOpen(false))}>
            <DialogContent>
              <Text label="Company" initial="" required />
              <Text label="Country" initial="id:Chile" select>
                {COUNTRIES.map((label) => (
                  <MenuItem key={label} value={`id:${label}`}>
                    {label}
                  </MenuItem>
                ))}
              </Text>
            </DialogContent>
            <DialogActions>
              <Button onClick={() => setOpen(false)}>Cancel</Button>
              <Button type="submit">Save</Button>
            </DialogActions>
          </form>
        </Dialog>
      </>
    )}
  </Controlled>,
);
