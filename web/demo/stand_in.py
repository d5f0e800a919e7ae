"""Stands in for a model, and is not one: it matches a few patterns. The loop, the gates and the panel are real."""

import json
import re
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from pagehand.assistant import Completion, CompletionRequest, ToolCall

#: Yields the calls of one reply, is sent their results, and returns what to say.
Plan = Generator[list[ToolCall], list[Any], str]

FIELDS = {"name": "name", "called": "name", "endpoint": "url", "url": "url"}
FIELDS |= {name: name for name in ("events", "retries", "timeout")}
KEYWORD = "|".join(FIELDS)
SETTING = re.compile(rf"\b({KEYWORD})\b(?:\s+(?:to|is)\b|\s*[:=])?\s*([^,]+?)(?=,|\.?$|\s+(?:and|with)\s)", re.I)
#: How pagehand names the table that an attached file has become.
TABLE = re.compile(r'"table":"(\w+)')
EXAMPLE = "name Billing, endpoint billing.example/in, events payments, retries 99, timeout 15"
HELP = """I only match patterns, and that was not one of them. These are, and you can join them with **then**:

- Set name Billing, endpoint billing.example, retries 4
- Save
- List the integrations
- Delete Ledger
- Test the endpoints
- Show failed deliveries

I can also add the rows of an attached CSV file that has the columns Name and Endpoint."""
FIELD = re.compile(r'- (?:textbox|combobox|spinbutton) "(.+?)".*?\[(?:ref=(e\d+)|private)\]')
PAGE_HELP = """I only match patterns, and that was not one of them. These are, and you can join them with **then**:

- Set company Fjord Timber, country Norway, since 2024-05-17
- Click Save
- Click Remove for Baobab Paper
- Read the page

I can also enter an attached spreadsheet whose columns have the names of the fields."""


class CannotDo(Exception):
    """A command cannot be carried out, and those after it may depend on it. The message is what to say."""


def call(name: str, /, **arguments: Any) -> ToolCall:
    return ToolCall("", name, arguments)


def plain(value: object) -> str:
    return re.sub(r"([\\`*_\[\]|<>~])", r"\\\1", str(value))


def fill(command: str) -> Plan:
    settings = SETTING.findall(command) or SETTING.findall(EXAMPLE)
    asked = {FIELDS[keyword.lower()]: value.strip("\"'“” ") for keyword, value in settings}
    results = yield [call("set_field", field=field, value=value) for field, value in asked.items()]
    limited = [
        f"It would not take {plain(result['asked'])} for {result['field']}, and has **{result['value']}**."
        for result in results
        if isinstance(result["value"], int) and str(result["value"]) != str(result["asked"])
    ]
    return " ".join(["I filled in the form.", *limited])


def save(_: str) -> Plan:
    [saved] = yield [call("save_integration")]
    return f"**{plain(saved['name'])}** is saved."


def delete(command: str) -> Plan:
    [integrations] = yield [call("list_integrations")]
    wanted = re.sub(r"^\W*(delete|remove)\s*(the\s+)?|\s*(integration)?\W*$", "", command, flags=re.I).lower()
    found = [each for each in integrations if wanted and wanted in each["name"].lower()]
    if len(found) != 1:
        return "Which one? There are: " + ", ".join(plain(each["name"]) for each in found or integrations)
    [result] = yield [call("delete_integration", id=found[0]["id"])]
    return f"I deleted **{plain(result['deleted'])}**, which leaves {result['remaining']}."


def import_rows(name: str, view: str) -> Plan:
    [found] = yield [call("query_tables", sql=f"SELECT * FROM {name}")]
    rows = [dict(zip(map(str.lower, found["columns"]), row, strict=True)) for row in found["rows"]]
    wanted = [{"name": row.get("name"), "url": row.get("endpoint") or row.get("url")} for row in rows]
    if not wanted or not all(each["name"] and each["url"] for each in wanted):
        return "I can only read a table in which every row has a Name and an Endpoint."
    question = f"The file has {len(wanted)} endpoints, and does not say which events they get. Which should they?"
    [reply] = yield [call("ask_user", question=question, choices=["all", "orders", "payments", "alerts"])]
    if view != "integrations":
        yield [call("open_view", view="integrations")]
    [added] = yield [call("import_integrations", integrations=[each | {"events": reply["answer"]} for each in wanted])]
    return "I added " + ", ".join(f"**{plain(each['name'])}**" for each in added) + "."


def test(_: str) -> Plan:
    [tested] = yield [call("test_endpoints")]
    return table(tested, "name", "health")


def listing(_: str) -> Plan:
    [integrations] = yield [call("list_integrations")]
    return table(integrations, "name", "events", "retries")


def deliveries(command: str) -> Plan:
    status = next((word for word in ("failed", "delivered") if word in command.lower()), "all")
    [shown] = yield [call("filter_deliveries", status=status)]
    return table(shown, "event", "integration", "code")


def table(rows: list[dict[str, Any]], *columns: str) -> str:
    lines = [[name.capitalize() for name in columns], ["---"] * len(columns)]
    lines += [[plain(row[name]) for name in columns] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


COMMANDS = (
    (r"^\W*(delete|remove)\b", "integrations", delete),
    (r"\bdeliveries\b", "deliveries", deliveries),
    (rf"{SETTING.pattern}|\bfill\b", "integrations", fill),
    (r"\bsave\b", "integrations", save),
    (r"\btest\b", "integrations", test),
    (r"\b(list|show)\b", "integrations", listing),
)


def on_console(command: str, view: list[str]) -> Plan:
    """Do a command with the console's own actions. `view` holds the name of the view that is open."""
    matching = (entry for pattern, *entry in COMMANDS if re.search(pattern, command, re.I))
    needed, steps = next(matching, (None, None))
    if steps is None:
        raise CannotDo(HELP)
    if view != [needed]:
        view[:] = [needed]
        yield [call("open_view", view=needed)]
    return (yield from steps(command))


def on_any_page(command: str) -> Plan:
    """Do a command with the page actions. Like a model, this knows the page only from what `read_page` gives."""
    setting = re.fullmatch(r"(?:set|fill in)\s+(.+)", command, re.I)
    clicking = re.fullmatch(r"(?:click|press)\s+(.+?)(?:\s+for\s+(.+))?", command, re.I)
    if not (setting or clicking or re.match(r"read\b", command, re.I)):
        raise CannotDo(PAGE_HELP)
    [page] = yield [call("read_page")]
    if setting:
        return (yield from fill_fields(setting[1], page["outline"]))
    if clicking:
        return (yield from click(clicking[1], clicking[2] or "", page["outline"]))
    return f"This is all that a model is shown:\n\n````\n{page['outline']}\n````"


def enter_table(table: str) -> Plan:
    """One job fills each field that has a column of its name, and saves, for every row."""
    page, first = yield [call("read_page"), call("query_tables", sql=f"SELECT * FROM {table} LIMIT 1")]
    labels = [label.lower() for label, ref in FIELD.findall(page["outline"]) if ref]
    columns = [column for column in first["columns"] if column.lower() in labels]
    if not columns:
        return f"The file has no column with the name of a field. The fields are {plain(', '.join(labels))}."
    steps: list[Any] = [{"do": "fill", "target": {"name": name}, "value": {"column": name}} for name in columns]
    steps += [{"do": "click", "target": {"name": "Save"}}, {"do": "expect", "value": "was added"}]
    [result] = yield [call("run_steps", title="Add the suppliers", for_each=f"SELECT * FROM {table}", steps=steps)]
    return f"I entered {result['done']} rows."


def fill_fields(settings: str, outline: str) -> Plan:
    """Each setting begins with the label of a field, and the rest of it is the value."""
    refs, fields = dict(FIELD.findall(outline)), []
    for setting in re.split(r",\s*|\s+and\s+", settings):
        label = next((label for label in refs if setting.lower().startswith(f"{label.lower()} ")), None)
        if label is None:
            raise CannotDo(f"I found no field for “{plain(setting)}”. The fields are {plain(', '.join(refs))}.")
        if not refs[label]:
            raise CannotDo(f"**{plain(label)}** is private, so please fill it in yourself.")
        fields.append({"ref": refs[label], "value": re.sub(r"^\s*(to\s+)?", "", setting[len(label) :])})
    [result] = yield [call("fill_fields", fields=fields)]
    return f"I filled in {plain(', '.join(field['label'] for field in result['fields']))}."


def click(name: str, row: str, outline: str) -> Plan:
    found, current_row = [], ""
    for line in outline.lower().splitlines():
        if line.lstrip().startswith("- row"):
            current_row = line
        control = re.search(rf'- (?:button|link) "{re.escape(name.lower())}".*?\[ref=(e\d+)\]', line)
        if control and row.lower() in current_row:
            found.append(control[1])
    if len(found) != 1:
        raise CannotDo(f"I found {len(found)} controls that match “{plain(name)}”, so I clicked nothing.")
    [result] = yield [call("click", ref=found[0])]
    return plain(" ".join(result.get("said", []) + result.get("notes", [])) or f"I clicked {name}.")


def plan(text: str, do: Callable[[str], Plan], said: list[str]) -> Plan:
    """Do each command in turn. `said` collects the account of each, for a plan that is cut short."""
    try:
        for command in re.split(r"[,;.]?\s+(?:and )?then\s+|;\s*", text.strip(" .\n")[:500], flags=re.I):
            said.append((yield from do(command)))
    except CannotDo as reason:
        said.append(str(reason))
    return "\n\n".join(said)


def next_reply(request: CompletionRequest) -> Completion:
    """Nothing is kept between requests, so the plan is replayed against the results that this turn has had."""
    start = max(index for index, message in enumerate(request.messages) if message.role == "user")
    text, *later = request.messages[start:]
    first = next((message for message in later if message.role == "assistant"), None)
    view = first.metadata["view"] if first else (request.page or {}).get("title", "").lower()
    responses = [json.loads(message.content) for message in later if message.role == "tool"]
    # The result of a call that the user has edited comes wrapped, with a note and the arguments that it ran with.
    responses = [each["result"] if isinstance(each, dict) and "arguments" in each else each for each in responses]
    # A tool's result, unlike an action's, comes bare.
    responses = [
        each if isinstance(each, dict) and "ok" in each else {"ok": True, "result": each} for each in responses
    ]
    said: list[str] = []
    attached = TABLE.search(text.content)
    if any(tool.name == "read_page" for tool in request.tools):
        steps = enter_table(attached[1]) if attached else plan(text.content, on_any_page, said)
    else:
        steps = (
            import_rows(attached[1], view) if attached else plan(text.content, partial(on_console, view=[view]), said)
        )
    try:
        calls = next(steps)
        while responses:
            answered, responses = responses[: len(calls)], responses[len(calls) :]
            if not all(response["ok"] for response in answered):
                return Completion("\n\n".join([*said, what_went_wrong(answered)]))
            calls = steps.send([response["result"] for response in answered])
    except StopIteration as finished:
        return Completion(finished.value)
    return Completion(tool_calls=calls, metadata={"view": view})


def what_went_wrong(responses: list[dict[str, Any]]) -> str:
    """Say so of one reply's calls, of which some may have been done."""
    refusal = next(response for response in responses if not response["ok"])
    done = sum(response["ok"] for response in responses)
    part = f"I made {done} of those {len(responses)} changes. " if done else ""
    if refusal.get("reason") == "unfinished":
        return "The job did not enter every row. Its step above says how many it did."
    if refusal.get("reason") == "user":
        return f"{part}All right, I have not done {'the rest' if done else 'that step'}."
    return f"{part}{'The rest' if done else 'That'} did not work. {plain(refusal.get('detail') or refusal['message'])}"


class StandIn:
    async def complete(self, request: CompletionRequest) -> Completion:
        reply = next_reply(request)
        for word in re.findall(r"\S+\s*", reply.content or ""):
            request.on_delta(word)
            await request.signal.sleep(0.015)
        return reply
