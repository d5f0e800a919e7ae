"""Ten small tasks, and five that call for a job.

Each is judged by what the site or the library holds afterwards, and not by what the page shows.
"""

from collections.abc import Callable
from typing import NamedTuple

ADMIN = "django"


class Task(NamedTuple):
    """`page` is a library's page, or `ADMIN`. `is_done` gets the state before, the state after, and the last reply."""

    page: str
    request: str
    is_done: Callable[[dict, dict, str], bool]
    #: The name and the text of a file that the user attaches.
    file: tuple[str, str] | None = None


def holds(record, **wanted):
    return all(record[name] == value for name, value in wanted.items())


def changed(before, after, kind):
    """The records that are new or altered, provided that none was lost."""
    return (
        [record for record in after[kind] if record not in before[kind]]
        if len(after[kind]) >= len(before[kind])
        else []
    )


def only_change(kind, **wanted):
    return lambda before, after, _: [holds(record, **wanted) for record in changed(before, after, kind)] == [True]


def saved_once(**wanted):
    return lambda _, after, __: [holds(record, **wanted) for record in after["saved"]] == [True]


def deleted_two_orders(before, after, _):
    return after["orders"] == [order for order in before["orders"] if order["number"] not in ("PO-1003", "PO-1004")]


def changed_team(_, after, __):
    members = {"billing@acme.example": "Viewer", "dispatch@acme.example": "Editor"}
    return holds(after, members=members, notifications={"digest": True, "day": "Friday"})


def all_changes(kind, key, wanted, **fields):
    """Exactly these records are new or altered. `fields` has, for each field, a function from a key to its value."""

    def is_done(before, after, _):
        found = {record[key]: record for record in changed(before, after, kind)}
        return found.keys() == set(wanted) and all(
            str(found[each][name]) == value(each) for each in wanted for name, value in fields.items()
        )

    return is_done


NEW_SUPPLIERS = {f"Depot {letter}": f"{100 + 37.5 * n:.2f}" for n, letter in enumerate("ABCDEFGH")}
NEW_DATES = {f"PO-{1000 + n}": f"2025-03-{n + 12}" for n in (2, 5, 9, 11, 12, 18)}
MARKETS = ["Bolivia", "Ecuador", "Ghana", "Iceland", "Laos", "Nepal"]
NEW_COMPANIES = {"Fjord Timber": "Norway", "Andes Copper": "Chile", "Inca Wool": "Peru", "Oslo Glass": "Norway"}


def as_file(name, header, rows):
    return name, "".join(f"{';'.join(row)}\n" for row in [header, *rows.items()])


TASKS = [
    Task(
        ADMIN,
        "Add a supplier called Dunmore, in Valparaíso, selling to Norway and Peru, with the categories Cables and "
        "Tools, on Net 60 terms, and make it preferred.",
        only_change(
            "suppliers",
            name="Dunmore",
            city="Valparaíso",
            markets=["Norway", "Peru"],
            categories=["Cables", "Tools"],
            terms="60",
            preferred=True,
        ),
    ),
    Task(ADMIN, "Find the late order and cancel it.", only_change("orders", number="PO-1017", status="cancelled")),
    Task(ADMIN, "Delete the orders PO-1003 and PO-1004.", deleted_two_orders),
    Task(
        ADMIN,
        "Rename the supplier Borealis to Acme. If that name is refused, call it Acme North.",
        only_change("suppliers", id=2, name="Acme North"),
    ),
    Task(
        "antd-orders",
        "Find the late order and cancel it.",
        only_change("orders", key="SO-2027", status="Cancelled"),
    ),
    Task(
        "antd-orders",
        "Raise order SO-2033 to 150 units, or to the most that is allowed, and move it to 9 June 2031.",
        only_change("orders", key="SO-2033", quantity=100, due="2031-06-09"),
    ),
    Task(
        "mui-team",
        "Take the intern off the team, and have the weekly digest sent on Fridays.",
        changed_team,
    ),
    Task(
        "radix-modal",
        "Add a supplier: Fjord Timber, from Norway.",
        saved_once(Company="Fjord Timber", Country="id:Norway"),
    ),
    Task(
        "jqueryui",
        "Set the city to Lisbon, the due date to 4 March 2026 and the quantity to 12, drop the insurance, and save.",
        saved_once(City="Lisbon", Due="2026-03-04", Quantity=12, Insured=False),
    ),
    Task(
        "shoelace",
        "Add blue to the colours, keeping what is there. Double the discount, give four stars, and save.",
        saved_once(Colours=["red", "blue"], Discount=40, Rating=4),
    ),
    Task(
        ADMIN,
        "Enter these suppliers.",
        all_changes("suppliers", "name", NEW_SUPPLIERS, credit=NEW_SUPPLIERS.get),
        as_file("New suppliers.csv", ("Supplier", "Credit limit"), NEW_SUPPLIERS),
    ),
    Task(
        ADMIN,
        "The carrier sent new due dates. Put them on the orders.",
        all_changes("orders", "number", NEW_DATES, due=NEW_DATES.get),
        as_file("carrier.csv", ("Order", "New date"), NEW_DATES),
    ),
    Task(
        ADMIN,
        "Cancel every open order of Cordillera's.",
        all_changes("orders", "number", [f"PO-{1000 + n}" for n in (5, 11, 23, 29, 35)], status=lambda _: "cancelled"),
    ),
    Task(
        ADMIN,
        f"We now sell to {', '.join(MARKETS)}. Add them as markets.",
        lambda before, after, _: sorted(after["markets"]) == sorted(before["markets"] + MARKETS),
    ),
    Task(
        "mui-modal",
        "Add the suppliers on this list.",
        lambda _, after, __: (
            [(each["Company"], each["Country"]) for each in after["saved"]]
            == [(company, f"id:{country}") for company, country in NEW_COMPANIES.items()]
        ),
        as_file("list.csv", ("Company", "Country"), NEW_COMPANIES),
    ),
]
