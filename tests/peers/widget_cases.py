"""For each page in tests/peers/libraries: a widget's label, the value that a model gives, and the state that results."""

from typing import NamedTuple


class Case(NamedTuple):
    """`state` is the library's own, as the page's `state()` reports it. By default it is the value itself.

    `parts` is for a widget that the outline shows as several controls. It gives the value of each, by its label.
    """

    label: str
    value: object
    state: object = None
    parts: dict | None = None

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
ORIGIN, TERMS = Case("Origin", "Niger", "id:Niger"), Case("Terms", "Net 60")
PARAGRAPHS = ("One & <b>two</b>\nThree", "<p>One &amp; &lt;b&gt;two&lt;/b&gt;</p><p>Three</p>")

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
        Case("Story", "Twice upon\na time", "Twice upon\n\na time"),  # Each line becomes a paragraph.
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
        Case("Voucher", "AB12", parts={f"Character {place}": letter for place, letter in enumerate("AB12", 1)}),
    ],
    "mui": [
        *(COMPANY, NOTES, COUNTRY, COLOURS, PREFERRED, INSURED, DISCOUNT, DUE, SHIPPED, OPENS, MEETING),
        Case("Quantity", 12, "12"),
        Case("Origin", "Niger"),
        Case("Markets", ["Chile", "Norway"]),
        Case("City", "Lima"),
        TERMS,
        Case("Rating", 4),
    ],
    "radix": [
        *(COUNTRY, PREFERRED, INSURED, PINNED),
        Case("Part", "Part 117", "id:Part 117"),
        TERMS,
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
        Case("Terms", "Net 60", "60", parts={"Net 60": True}),
    ],
    "shoelace": [
        *(COMPANY, NOTES, PREFERRED, INSURED, DISCOUNT, DUE),
        Case("Quantity", 12, "12"),
        Case("Country", "Niger", "ne"),
        Case("Colours", ["Green", "Blue"], ["green", "blue"]),
        Case("Terms", "Net 60", "60"),
        Case("Rating", 4),
    ],
    "mantine": [
        *(COUNTRY, ORIGIN, COLOURS, TERMS, PREFERRED, DISCOUNT, DUE, SHIPPED),
        Case("Price", 1234.5),
        Case("Tags", ["new", "urgent"]),
        Case("Nickname", "Zed"),
        Case("Extras", ["Green", "Blue"], parts={"Red": False, "Green": True, "Blue": True}),
        Case("Opens", "14:30"),
    ],
    "react-aria": [
        COUNTRY,
        ORIGIN,
        COLOURS,
        TERMS,
        PREFERRED,
        DISCOUNT,
        DUE,
        SHIPPED,
        OPENS,
        MEETING,
        Case("Price", 1234.5),
    ],
    "headless": [
        *(TERMS, PREFERRED, INSURED),
        Case("Country", "Niger"),
        Case("Colours", ["Green", "Blue"]),
        Case("Origin", "Niger"),
        Case("Part", "Part 317"),
    ],
    "react-select": [COUNTRY, ORIGIN, COLOURS, Case("City", "Lima", "id:Lima")],
    "element": [
        *(COMPANY, COUNTRY, ORIGIN, COLOURS, PREFERRED, DISCOUNT, DUE, SHIPPED, OPENS),
        Case("Quantity", 12),
        Case("Part", "Part 317", "id:Part 317"),
        Case("City", "Lima", "id:Lima"),
        Case("Terms", "Net 60", "id:Net 60"),
        Case("Rating", 4),
    ],
    "enhancers": [
        COUNTRY,
        COLOURS,
        ORIGIN,
        DUE,
        SHIPPED,
        MEETING,
        Case("Markets", ["Chile", "Norway"], ["id:Chile", "id:Norway"]),
        Case("Stay", ["2026-03-04", "2026-04-02"], "2026-03-04,2026-04-02"),
        Case("Leave", "2026-03-04 to 2026-03-09", "2026-03-04,2026-03-09"),
    ],
    "editors": [Case("Story", *PARAGRAPHS), Case("Letter", *PARAGRAPHS)],
}
