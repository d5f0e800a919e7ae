// The upload widgets of four libraries. `taken` has the file that each one's own state holds.
import { FileButton, MantineProvider, Button as MantineButton } from "@mantine/core";
import "@mantine/core/styles.css";
import MuiButton from "@mui/material/Button";
import { Button, Upload } from "antd";
import { FileTrigger, Button as AriaButton } from "react-aria-components";
import { show } from "../parts/controlled.jsx";

window.taken = {};
const keep = (name) => (file) => ((window.taken[name] = file), false);
const unseen = { position: "absolute", width: 1, height: 1, overflow: "hidden", clipPath: "inset(50%)" };

show(
  <MantineProvider>
    <Upload beforeUpload={keep("Contract")}>
      <Button>Contract</Button>
    </Upload>
    <Upload.Dragger beforeUpload={keep("Scans")}>Scans</Upload.Dragger>
    <MuiButton component="label">
      Invoice
      <input type="file" style={unseen} onChange={(event) => keep("Invoice")(event.target.files[0])} />
    </MuiButton>
    <div>
      <FileButton onChange={keep("Photo")}>{(props) => <MantineButton {...props}>Photo</MantineButton>}</FileButton>
    </div>
    <div>
      <FileTrigger onSelect={(files) => keep("Select a file")(files[0])}>
        <AriaButton>Select a file</AriaButton>
      </FileTrigger>
    </div>
  </MantineProvider>,
);
