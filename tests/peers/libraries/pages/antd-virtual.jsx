// A table of 2,000 orders that draws only those in view. Its rows are plain boxes, with no roles and no numbers.
import { Table } from "antd";
import { show } from "../parts/controlled.jsx";

const ORDERS = Array.from({ length: 2000 }, (_, index) => ({
  key: `PO-${1001 + index}`,
  status: (index + 1) % 7 ? "Open" : "Late",
}));
const columns = [
  { title: "Number", dataIndex: "key", width: 200 },
  { title: "Status", dataIndex: "status", width: 200 },
];

show(
  <Table virtual size="small" columns={columns} dataSource={ORDERS} pagination={false} scroll={{ x: 400, y: 600 }} />,
);
