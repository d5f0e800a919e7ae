import { Button, Form, Input, Modal, Select } from "antd";
import { useState } from "react";
import { show } from "../parts/controlled.jsx";
import { COUNTRIES, report } from "../parts/state.js";

function Page() {
  const [isOpen, setOpen] = useState(false);
  const [form] = Form.useForm();
  report("open", () => isOpen);
  for (const label of ["Company", "Country"]) report(label, () => form.getFieldValue(label));
  const save = () => {
    globalThis.saved.push(globalThis.state());
    setOpen(false);
  };
  return (
    <>
      <h1>Suppliers</h1>
      <Button onClick={() => setOpen(true)}>Add supplier</Button>
      <Modal title="New supplier" open={isOpen} okText="Save" onOk={form.submit} onCancel={() => setOpen(false)}>
        <Form form={form} initialValues={{ Company: "", Country: "id:Chile" }} onFinish={save}>
          <Form.Item label="Company" name="Company" rules={[{ required: true, message: "Name the company" }]}>
            <Input />
          </Form.Item>
          <Form.Item label="Country" name="Country">
            <Select options={COUNTRIES.map((label) => ({ label, value: `id:${label}` }))} />
          </Form.Item>
        </Form>
      </Modal>
    </>
  );
}

show(<Page />);
