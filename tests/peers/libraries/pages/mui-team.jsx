// Settings in tabs: a list of members with a menu each, and a form of notifications. Both are in `state()`.
import * as Mui from "@mui/material";
import { useState } from "react";
import { show } from "../parts/controlled.jsx";
import { report } from "../parts/state.js";

const MEMBERS = {
  "billing@acme.example": "Viewer",
  "dispatch@acme.example": "Editor",
  "intern@acme.example": "Editor",
};

function Members({ members, onChange }) {
  const [menu, setMenu] = useState();
  const choose = (role) => {
    const changed = Object.entries({ ...members, [menu.address]: role });
    onChange(Object.fromEntries(changed.filter(([, kept]) => kept)));
    setMenu(undefined);
  };
  const opener = (address) => (
    <Mui.IconButton aria-label="More" aria-haspopup onClick={(event) => setMenu({ address, at: event.currentTarget })}>
      ⋮
    </Mui.IconButton>
  );
  return (
    <Mui.List>
      {Object.entries(members).map(([address, role]) => (
        <Mui.ListItem key={address} secondaryAction={opener(address)}>
          <Mui.ListItemText primary={address} secondary={role} />
        </Mui.ListItem>
      ))}
      <Mui.Menu open={Boolean(menu)} anchorEl={menu?.at} onClose={() => setMenu(undefined)}>
        <Mui.MenuItem onClick={() => choose("Admin")}>Make admin</Mui.MenuItem>
        <Mui.MenuItem onClick={() => choose(undefined)}>Remove from team</Mui.MenuItem>
      </Mui.Menu>
    </Mui.List>
  );
}

function Notifications({ saved, onSave }) {
  const [draft, setDraft] = useState(saved);
  const digest = (
    <Mui.Switch checked={draft.digest} onChange={(_, digest) => setDraft((now) => ({ ...now, digest }))} />
  );
  const chooseDay = (event) => setDraft((now) => ({ ...now, day: event.target.value }));
  return (
    <form onSubmit={(event) => (event.preventDefault(), onSave(draft))}>
      <Mui.FormControlLabel label="Weekly digest" control={digest} />
      <Mui.TextField select label="Send on" value={draft.day} disabled={!draft.digest} onChange={chooseDay}>
        {["Monday", "Wednesday", "Friday"].map((day) => (
          <Mui.MenuItem key={day} value={day}>
            {day}
          </Mui.MenuItem>
        ))}
      </Mui.TextField>
      <Mui.Button type="submit">Apply</Mui.Button>
    </form>
  );
}

function Team() {
  const [tab, setTab] = useState(0);
  const [members, setMembers] = useState(MEMBERS);
  const [notifications, setNotifications] = useState({ digest: false, day: "Monday" });
  const [toast, setToast] = useState("");
  report("members", () => members);
  report("notifications", () => notifications);
  const saving = (set) => (value) => setTimeout(() => (set(value), setToast("Your changes were saved")), 300);
  return (
    <>
      <h1>Team settings</h1>
      <Mui.Tabs value={tab} onChange={(_, chosen) => setTab(chosen)} sx={{ mb: 2 }}>
        <Mui.Tab label="Members" />
        <Mui.Tab label="Notifications" />
      </Mui.Tabs>
      {tab === 0 && <Members members={members} onChange={saving(setMembers)} />}
      {tab === 1 && <Notifications saved={notifications} onSave={saving(setNotifications)} />}
      <Mui.Snackbar open={Boolean(toast)} message={toast} autoHideDuration={2000} onClose={() => setToast("")} />
    </>
  );
}

show(<Team />);
