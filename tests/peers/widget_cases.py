"""For each page in tests/peers/libraries: a widget's label, the value that a model gives, and the state that results."""

from typing import NamedTuple


class Case(NamedTuple):
    """`state` is the library's own, as the page's `state()` reports it. By default it is the value itself."""

    label: str
    value: object
    state: object = None

    @property
    def expected(self):
        return self.value if self.state is None else self.state


COMPANY = Case("Company", "Björk & Sons")
NOTES = Case("Notes", "First line\nSecond line")
COUNTRY = Case("Country", "Niger", "id:Niger")
COLOURS = Case("Colours", ["Green", "Blue"], ["id:Green", "id:Blue"])
PREFERRED, INSURED, PINNED = Case("Preferred", True), Case("Insured", False), Case("Pinned", True)
DUE, SHIPPED, OPENS = Case("Due", "2026-03-04"), Case("Shipped", "2024-11-02"), Case("Opens", "14:30")
MEETING = Case("Meeting", "2026-03-04T00:05")
DISCOUNT = Case("Discount", 65)

CASES = {
    "native": [
        *(COMPANY, NOTES, COUNTRY, COLOURS, INSURED, DUE, OPENS, MEETING),
        Case("Email", "ap@example.com"),
        Case("Quantity", 12, "12"),
        Case("Period", "2026-03"),
        Case("Ink", "#FF8800", "#ff8800"),
        Case("Discount", 65, "65"),
        Case("Nickname", "Zed"),
        Case("Terms", "Net 60", "60"),
        Case("Story", "Twice upon\na time"),
    ],
    "bootstrap": [COMPANY, COUNTRY, PREFERRED, PINNED, Case("View", "Board", "board"), Case("Discount", 65, "65")],
    "antd": [
        *(COMPANY, NOTES, COUNTRY, COLOURS, PREFERRED, INSURED, DISCOUNT, DUE, SHIPPED, OPENS),
        Case("Quantity", 12),
        Case("Price", 12.5),
        Case("Origin", "cote d'ivoire", "id:Côte d’Ivoire"),
        Case("Part", "Part 317", "id:Part 317"),
        Case("Tags", ["new", "urgent"]),
        Case("City", "Lima", "id:Lima"),
        Case("Nickname", "Zed"),
        Case("Office", "Oslo", "osl"),
        Case("Region", "Norway / Oslo", ["no", "osl"]),
        Case("Terms", "Net 60", "id:Net 60"),
        Case("View", "Board"),
        Case("Voucher", "AB12"),
    ],
    "mui": [
        *(COMPANY, NOTES, COUNTRY, COLOURS, PREFERRED, INSURED, DISCOUNT, DUE, SHIPPED, OPENS, MEETING),
        Case("Quantity", 12, "12"),
        Case("Origin", "Niger"),
        Case("Markets", ["Chile", "Norway"]),
        Case("City", "Lima"),
        Case("Terms", "Net 60"),
        Case("Rating", 4),
    ],
    "radix": [
        *(COUNTRY, PREFERRED, INSURED, PINNED),
        Case("Part", "Part 117", "id:Part 117"),
        Case("Terms", "Net 60"),
        Case("View", "Board"),
        Case("Discount", 735),
    ],
    "jqueryui": [
        COUNTRY,
        INSURED,
        DUE,
        SHIPPED,
        Case("City", "Lima"),
        Case("Quantity", 12),
        Case("Terms", "Net 60", "60"),
    ],
    "shoelace": [
        *(COMPANY, NOTES, PREFERRED, INSURED, DISCOUNT, DUE),
        Case("Quantity", 12, "12"),
        Case("Country", "Niger", "ne"),
        Case("Colours", ["Green", "Blue"], ["green", "blue"]),
        Case("Terms", "Net 60", "60"),
        Case("Rating", 4),
    ],
}
