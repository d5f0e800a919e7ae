import * as Mui from "@mui/material";
import { DatePicker, DateTimeField, LocalizationProvider, TimePicker } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { CitySearch, Controlled, idOf, save, show } from "../parts/controlled.jsx";
import { COLOURS, COUNTRIES, TERMS } from "../parts/state.js";

const items = (labels) =>
  labels.map((label) => (
    <Mui.MenuItem key={label} value={`id:${label}`}>
      {label}
    </Mui.MenuItem>
  ));

const Text = ({ label, initial, ...props }) => (
  <Controlled {...{ label, initial }}>
    {(value, set) => (
      <Mui.TextField fullWidth {...{ label, value, ...props }} onChange={(event) => set(event.target.value)} />
    )}
  </Controlled>
);

const Complete = ({ label, initial, ...props }) => (
  <Controlled {...{ label, initial }}>
    {(value, set) => (
      <Mui.Autocomplete
        {...{ value, ...props }}
        onChange={(_, chosen) => set(chosen)}
        renderInput={(input) => <Mui.TextField {...input} label={label} />}
      />
    )}
  </Controlled>
);

const Toggle = ({ label, initial, widget: Widget }) => (
  <Controlled {...{ label, initial }}>
    {(value, set) => (
      <Mui.FormControlLabel
        label={label}
        control={<Widget checked={value} onChange={(_, checked) => set(checked)} />}
      />
    )}
  </Controlled>
);

const Moment = ({ label, initial, as, widget: Widget, ...props }) => (
  <Controlled label={label} initial={initial ? dayjs(initial) : null} as={(value) => value?.format(as)}>
    {(value, set) => <Widget {...{ label, value, ...props }} onChange={set} />}
  </Controlled>
);

show(
  <LocalizationProvider dateAdapter={AdapterDayjs}>
    <form onSubmit={save} style={{ width: 520 }}>
      <h1>MUI</h1>
      <Text label="Company" initial="Acme" />
      <Text label="Notes" initial="" multiline />
      <Text label="Quantity" initial="3" type="number" />
      <Text label="Country" initial="id:Chile" select>
        {items(COUNTRIES)}
      </Text>
      <Text label="Colours" initial={["id:Red"]} select slotProps={{ select: { multiple: true } }}>
        {items(COLOURS)}
      </Text>
      <Complete label="Origin" initial={null} options={COUNTRIES} />
      <Complete label="Markets" initial={["Peru"]} options={COUNTRIES} multiple />
      <CitySearch>
        {(cities, search, loading) => (
          <Complete
            label="City"
            initial={null}
            options={cities}
            loading={loading}
            filterOptions={(all) => all}
            onInputChange={(_, text) => search(text)}
          />
        )}
      </CitySearch>
      <Toggle label="Preferred" initial={false} widget={Mui.Switch} />
      <Toggle label="Insured" initial={true} widget={Mui.Checkbox} />
      <Controlled label="Terms" initial="Net 30">
        {(value, set, label) => (
          <Mui.FormControl>
            <Mui.FormLabel id={idOf(label)}>{label}</Mui.FormLabel>
            <Mui.RadioGroup row aria-labelledby={idOf(label)} value={value} onChange={(_, chosen) => set(chosen)}>
              {TERMS.map((term) => (
                <Mui.FormControlLabel key={term} value={term} label={term} control={<Mui.Radio />} />
              ))}
            </Mui.RadioGroup>
          </Mui.FormControl>
        )}
      </Controlled>
      <Controlled label="Discount" initial={20}>
        {(value, set, label) => (
          <Mui.Slider aria-label={label} value={value} step={5} onChange={(_, moved) => set(moved)} />
        )}
      </Controlled>
      <Controlled label="Rating" initial={2}>
        {(value, set, label) => (
          <Mui.Rating role="radiogroup" aria-label={label} value={value} onChange={(_, stars) => set(stars)} />
        )}
      </Controlled>
      <Moment label="Due" initial="2025-01-15" as="YYYY-MM-DD" widget={DatePicker} />
      <Moment label="Shipped" as="YYYY-MM-DD" widget={DatePicker} format="DD MMMM YYYY" />
      <Moment label="Opens" initial="2025-01-15T09:00" as="HH:mm" widget={TimePicker} />
      <Moment label="Meeting" initial="2025-01-15T09:00" as="YYYY-MM-DDTHH:mm" widget={DateTimeField} />
      <Mui.Button type="submit">Save</Mui.Button>
    </form>
  </LocalizationProvider>,
);
