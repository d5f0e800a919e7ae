"""Hands whose calls come from a model, in a real conversation with its loop in the page. So they can use its files."""

import json
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

from tests.e2e.page.hands import Hands
from tests.support.files import as_base64
from tests.support.page_assistant import assistant_head, latest_responses, questions_asked, send, wait_for_reply
from tests.support.provider_server import ProviderServer, chat_reply
from tests.support.site import PLAYWRIGHT, Tab

_numbers = count()
_ATTACH = "return assistant.attach(new File([Uint8Array.from(atob(arg[1]), (c) => c.charCodeAt(0))], arg[0]))"


class Assisted(Hands):
    """For a page whose head is `assistant_head(provider)`. Each call is a turn of its own, and may load pages."""

    def __init__(self, tab, provider):
        self.tab, self.page, self.provider, self.outline = tab, tab.page, provider, ""
        self.page.wait_for_function("window.assistant?.getState?.().status === 'idle'")

    def attach(self, files):
        """They go with the next call's message."""
        for name, data in files.items():
            assert self.tab.js(_ATTACH, [name, as_base64(data)]), self.tab.js("return assistant.getState()")

    def call(self, name, args=None, confirm=True):
        """Gives the `response`, its `result`, the words of the `questions`, and the last one's whole `card`."""
        ending = f"Ending {next(_numbers)}"
        self.tab.js(
            "sessionStorage.questions = '[]'; sessionStorage.decision = arg", "approve" if confirm else "reject"
        )
        self.provider.queue(
            chat_reply(calls=[(name, args or {})], call_id=lambda _: ending[7:] + "c"), chat_reply(ending)
        )
        send(self.page, "Go on")
        wait_for_reply(self.page, ending)
        [response], questions = latest_responses(self.provider.requests[-1]), questions_asked(self.page)
        card = json.loads(self.tab.js("return sessionStorage.card")) if questions else None
        return SimpleNamespace(response=response, result=response.get("result"), questions=questions, card=card)

    def read(self, **args):
        """Reading needs no conversation, and is quicker without one."""
        self.outline = self.tab.js("return runtime.execute({name: 'read_page', args: arg})", args)["result"]["outline"]
        return self.outline

    def undoable(self):
        return [step["label"] for step in self.tab.js("return runtime.undoable()")]

    def undo(self):
        return self.tab.js("return runtime.undo()")


@contextmanager
def assisted_page(browser, site, head=""):
    """Hands on an empty page, with a browser profile and a model of their own, which a file's tests can share."""
    with ProviderServer() as provider, browser.new_context(**PLAYWRIGHT["CONTEXT"]) as context:
        yield Assisted(Tab(context.new_page()).open(site.page(head=head + assistant_head(provider))), provider)
