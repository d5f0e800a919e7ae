// A list of orders with paging, a search, a menu in each row, and a drawer for editing. `state().orders` holds them.
import { App, Button, DatePicker, Drawer, Dropdown, Form, Input, InputNumber, Space, Table, Tag } from "antd";
import dayjs from "dayjs";
import { useState } from "react";
import { show } from "../parts/controlled.jsx";
import { report } from "../parts/state.js";

const CUSTOMERS = ["Acme", "Borealis", "Cordillera", "Dunmore", "Eastgate"];
const ORDERS = Array.from({ length: 34 }, (_, index) => ({
  key: `SO-${2001 + index}`,
  customer: CUSTOMERS[index % CUSTOMERS.length],
  quantity: 5 + index,
  due: dayjs("2031-03-01").add(index, "day").format("YYYY-MM-DD"),
  status: index === 26 ? "Late" : index % 3 ? "Open" : "Delivered",
}));

function Editor({ order, onSave }) {
  const save = ({ quantity, due }) => onSave({ quantity, due: due.format("YYYY-MM-DD") });
  return (
    <Form layout="vertical" initialValues={{ ...order, due: dayjs(order.due) }} onFinish={save}>
      <Form.Item label="Quantity" name="quantity" rules={[{ type: "number", max: 100 }]}>
        <InputNumber />
      </Form.Item>
      <Form.Item label="Due" name="due" rules={[{ required: true }]}>
        <DatePicker />
      </Form.Item>
      <Button htmlType="submit">Save</Button>
    </Form>
  );
}

function Orders() {
  const { message, modal } = App.useApp();
  const [orders, setOrders] = useState(ORDERS);
  const [search, setSearch] = useState("");
  const [edited, setEdited] = useState();
  report("orders", () => orders);

  const update = (key, changes) => {
    setOrders((all) => all.map((order) => (order.key === key ? { ...order, ...changes } : order)));
    setEdited(undefined);
    message.success(`${key} was updated`);
  };
  const askToCancel = ({ key }) =>
    modal.confirm({ title: `Cancel ${key}?`, onOk: () => update(key, { status: "Cancelled" }) });
  const menuOf = (order) => [
    { key: "edit", label: "Edit", onClick: () => setEdited(order) },
    { key: "cancel", label: "Cancel order", danger: true, onClick: () => askToCancel(order) },
  ];
  const columns = [
    { title: "Order", dataIndex: "key" },
    { title: "Customer", dataIndex: "customer" },
    { title: "Quantity", dataIndex: "quantity", sorter: (a, b) => a.quantity - b.quantity },
    { title: "Due", dataIndex: "due" },
    {
      title: "Status",
      dataIndex: "status",
      render: (status) => <Tag>{status}</Tag>,
      filters: ["Open", "Late", "Delivered", "Cancelled"].map((value) => ({ text: value, value })),
      onFilter: (value, order) => order.status === value,
    },
    {
      title: "Actions",
      render: (_, order) => (
        <Dropdown menu={{ items: menuOf(order) }}>
          <a>More</a>
        </Dropdown>
      ),
    },
  ];
  const shown = orders.filter((order) => `${order.key} ${order.customer}`.toLowerCase().includes(search.toLowerCase()));
  return (
    <Space orientation="vertical">
      <h1>Orders</h1>
      <Input.Search placeholder="Search by order or customer" onSearch={setSearch} />
      <Table columns={columns} dataSource={shown} />
      <Drawer title={`Edit ${edited?.key ?? ""}`} open={Boolean(edited)} onClose={() => setEdited(undefined)}>
        {edited && <Editor order={edited} onSave={(changes) => update(edited.key, changes)} />}
      </Drawer>
    </Space>
  );
}

show(
  <App>
    <Orders />
  </App>,
);
