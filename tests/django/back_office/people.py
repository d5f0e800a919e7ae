"""A signed-in user, who can ask the assistant or work in the admin by hand. Import this once Django is set up."""

import base64
import json
from html.parser import HTMLParser

from django.contrib.auth.models import Permission, User
from django.test import Client

from pagehand._shared.ids import new_id
from tests.django.back_office.urls import model


class Person:
    """`permissions` are code names. `tenant` limits what the depot shows them."""

    def __init__(self, name, *permissions, tenant="north", assistant="/assistant", **fields):
        self.user, _ = User.objects.get_or_create(username=name, is_staff=True, last_name=tenant, **fields)
        self.user.user_permissions.set(Permission.objects.filter(codename__in=permissions))
        self.client, self._assistant, self.conversation = Client(), assistant, new_id("c")
        self.client.force_login(self.user)
        self.card = self.result = self.call_id = None

    def ask(self, tool, /, *, files=(), **arguments):
        """The model makes this call. It ends with a `card` or with a `result`."""
        model.calls[:] = [(tool, arguments)]
        return self._turn(input="Go", messageId=new_id("m"), attachments=list(files))

    def allow(self):
        assert self.card, self.result
        return self._turn(resumeApproval={"approvalId": self.card["id"], "decision": "approve"})

    def do(self, tool, /, **arguments):
        """Ask, allow if there is a card, and give the result."""
        return (self.allow() if self.ask(tool, **arguments).card else self).result

    def find(self, model, **arguments):
        found = self.do("admin_find", model=model, **arguments)
        assert "rows" in found, found
        return [dict(zip(found["columns"], row, strict=True)) for row in found["rows"]]

    def save(self, model, *rows):
        return self.do("admin_save", model=model, rows=list(rows))

    def undo(self):
        """None if the latest call was undone, and otherwise the reason."""
        answer = self._post(f"/conversations/{self.conversation}/reverse", {"callId": self.call_id})
        return answer.json().get("reason") if answer.status_code == 200 else answer.status_code

    def attach(self, name, data):
        body = {"name": name, "data": base64.b64encode(data).decode()}
        return self._post(f"/conversations/{self.conversation}/attachments", body).json()["id"]

    def _post(self, path, body):
        return self.client.post(self._assistant + path, body, "application/json")

    def _turn(self, **body):
        answer = self._post("/turns", {"conversationId": self.conversation, **body})
        assert answer.status_code == 200, answer.content
        b"".join(answer.streaming_content)
        view = self.client.get(f"{self._assistant}/conversations/{self.conversation}").json()
        self.card, self.result = next(iter(view["pendingApprovals"]), None), None
        if not self.card:
            last = [message for message in view["record"]["messages"] if message["role"] == "tool"][-1]
            self.result, self.call_id = json.loads(last["content"]), last["toolCallId"]
        return self

    def submit(self, url, typed):
        """Open a form of the admin, type into it and save. Nothing happens unless the page has all those fields."""
        page = self.client.get(url)
        form = _Form(page.content.decode() if page.status_code == 200 else "")
        if form.values.keys() >= {*typed, "_save"}:
            self.client.post(url, {name: value for name, value in (form.values | typed).items() if value})


class _Form(HTMLParser):
    """The controls of a page, each with the values that a browser would send."""

    def __init__(self, page):
        super().__init__()
        self.values, self._select, self._textarea = {}, None, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "option" and "selected" in given:
            self.values[self._select].append(given["value"])
        elif tag in ("select", "textarea", "input", "button") and (name := given.get("name")) not in (
            None,
            "_addanother",
            "_continue",
        ):
            self.values.setdefault(name, [])
            self._select, self._textarea = name, name if tag == "textarea" else None
            if tag == "input" and (given.get("type") not in ("checkbox", "radio") or "checked" in given):
                self.values[name].append(given.get("value", "on" if given.get("type") == "checkbox" else ""))

    def handle_data(self, data):
        if self._textarea:
            self.values[self._textarea], self._textarea = [data.removeprefix("\n")], None

    def handle_endtag(self, tag):
        self._textarea = None
