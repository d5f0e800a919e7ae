import { Alert, Autocomplete, Button, Dialog, DialogActions, DialogContent, DialogTitle } from "@mui/material";
import { Snackbar, TextField } from "@mui/material";
import { useEffect, useState } from "react";
import { show } from "../parts/controlled.jsx";

const CATEGORIES = ["Chairs", "Desks", "Lamps", "Lamp shades", "Shelves"];
const EMPTY = { name: "", price: "", category: null };

/** The page of `tests/support/job_site`, whose API it saves to. */
function Products() {
  const [products, setProducts] = useState([]);
  const [[isOpen, setOpen], [draft, setDraft]] = [useState(false), useState(EMPTY)];
  const [[error, setError], [toast, setToast]] = [useState(""), useState("")];
  useEffect(() => void fetch("/api/products").then(async (reply) => setProducts(await reply.json())), []);

  const field = (name) => ({
    value: draft[name],
    onChange: (event) => setDraft({ ...draft, [name]: event.target.value }),
  });
  async function save(event) {
    event.preventDefault();
    const reply = await fetch("/api/products", { method: "POST", body: JSON.stringify(draft) });
    const { id, error } = await reply.json();
    if (error) return setError(error);
    setProducts([...products, { id, ...draft }]);
    setOpen(false);
    setToast(`${draft.name} was saved.`);
  }
  return (
    <>
      <h1>Products</h1>
      <Button onClick={() => (setDraft(EMPTY), setError(""), setOpen(true))}>Add product</Button>
      <table>
        <tbody>
          {products.slice(-50).map(({ id, name, price, category }) => (
            <tr key={id}>
              <td>{name}</td>
              <td>{price}</td>
              <td>{category}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <Dialog open={isOpen} onClose={() => setOpen(false)}>
        <DialogTitle>New product</DialogTitle>
        <form onSubmit={save}>
          <DialogContent>
            {error && <Alert severity="error">{error}</Alert>}
            <TextField fullWidth required margin="dense" label="Name" {...field("name")} />
            <TextField fullWidth required margin="dense" label="Price" {...field("price")} />
            <Autocomplete
              options={CATEGORIES}
              value={draft.category}
              onChange={(_, category) => setDraft({ ...draft, category })}
              renderInput={(props) => <TextField {...props} margin="dense" label="Category" />}
            />
          </DialogContent>
          <DialogActions>
            <Button onClick={() => setOpen(false)}>Cancel</Button>
            <Button type="submit">Save</Button>
          </DialogActions>
        </form>
      </Dialog>
      <Snackbar open={Boolean(toast)} message={toast} autoHideDuration={4000} onClose={() => setToast("")} />
    </>
  );
}

show(<Products />);
