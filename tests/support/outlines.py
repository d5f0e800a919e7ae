"""Results of `read_page`, for tests and benchmarks that need no page."""


def page_read(number, chars=12_000):
    """The page with this number of a long list of orders. Only its own outline holds "Page <number>:"."""
    rows = (
        f'- row: Order {number}-{row} | Northwind Traders | 1,204.50 | Shipped\n  - link "Edit" [ref=e{row}]'
        for row in range(chars // 50)
    )
    outline = "\n".join([f"- text: Page {number}:", *rows])[:chars]
    return {"title": "Orders", "url": f"https://shop.example/orders?page={number}", "outline": outline}
