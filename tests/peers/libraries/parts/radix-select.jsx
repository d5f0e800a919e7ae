import { Select } from "radix-ui";
import { Controlled, idOf } from "./controlled.jsx";

export const RadixSelect = ({ label, initial, options }) => (
  <Controlled {...{ label, initial }}>
    {(value, set) => (
      <Select.Root value={value} onValueChange={set}>
        <label htmlFor={idOf(label)}>{label}</label>
        <Select.Trigger id={idOf(label)}>
          <Select.Value placeholder="Choose" />
          <Select.Icon />
        </Select.Trigger>
        <Select.Portal>
          <Select.Content>
            <Select.Viewport>
              {options.map((option) => (
                <Select.Item key={option} value={`id:${option}`}>
                  <Select.ItemText>{option}</Select.ItemText>
                  <Select.ItemIndicator>✓</Select.ItemIndicator>
                </Select.Item>
              ))}
            </Select.Viewport>
          </Select.Content>
        </Select.Portal>
      </Select.Root>
    )}
  </Controlled>
);
