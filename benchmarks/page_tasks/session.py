"""Runs the tasks one after another, each in a new browser profile, with the real loop in the page.

The page's model is a server on loopback that holds each request until a reply is given here.
"""

import json
import queue
import time

from benchmarks.page_tasks.tasks import ADMIN, TASKS
from tests.support.libraries import library_page
from tests.support.page_assistant import assistant_head, latest_responses, questions_asked, send
from tests.support.provider_server import chat_reply
from tests.support.site import PLAYWRIGHT

LONGEST_ROUND_SECONDS = 300


class Session:
    def __init__(self, browser, site, admin, provider, numbers):
        self._browser, self._site, self._admin, self._provider = browser, site, admin, provider
        self._waiting, self._number = list(numbers), None
        self._requests, self._replies = queue.Queue(), queue.Queue()
        self._page = None
        self.scores, self._known_tools = [], set()
        provider.otherwise = lambda request: self._requests.put(request) or self._replies.get()

    @property
    def is_over(self):
        return self._page is None and not self._waiting

    def start(self):
        """Give the next task. The first comes with the tools, as the model's request has them."""
        if self._page:
            return "A task is under way. End it with `reply`."
        self._number = self._waiting.pop(0)
        task = TASKS[self._number - 1]
        self._admin.reset()
        self._page = self._browser.new_context(**PLAYWRIGHT["CONTEXT"]).new_page()
        self._page.on("dialog", lambda dialog: dialog.accept())
        head = assistant_head(self._provider)
        self._page.goto(
            f"{self._admin.url}/admin/" if task.page == ADMIN else library_page(self._site, task.page, head)
        )
        self._before, self._rounds, self._refused = self._state(), 0, 0
        self._characters = 0
        if task.file:
            self._page.wait_for_function("window.assistant?.getState?.().status === 'idle'")
            self._page.evaluate("([name, text]) => assistant.attach(new File([text], name))", list(task.file))
        send(self._page, task.request)
        request = self._next_request().json
        return f"{self._new_tools(request)}Task {self._number}. The user says: {request['messages'][-1]['content']}"

    def call(self, *names_and_arguments):
        """One round: a reply with these calls. Gives what the model is told of each."""
        calls = list(zip(names_and_arguments[::2], names_and_arguments[1::2], strict=True))
        self._rounds += 1
        self._replies.put(chat_reply(calls=calls, call_id=lambda index: f"call_{self._rounds}_{index}"))
        responses = latest_responses(request := self._next_request())
        self._refused += sum(response.get("ok") is False for response in responses)
        return self._new_tools(request.json) + "\n".join(
            json.dumps(response, ensure_ascii=False) for response in responses
        )

    def reply(self, text):
        """The last round of a task. The model is not told how it did."""
        self._replies.put(chat_reply(text))
        is_done = TASKS[self._number - 1].is_done(self._before, self._state(), text)
        score = {"task": self._number, "done": is_done, "rounds": self._rounds + 1, "failed calls": self._refused}
        self.scores.append(score | {"characters": self._characters, "questions": questions_asked(self._page)})
        self._page.context.close()
        self._page = None
        return "That was the last task." if self.is_over else "Noted. Use `start` for the next task."

    def _new_tools(self, request):
        new = [tool["function"] for tool in request["tools"] if tool["function"]["name"] not in self._known_tools]
        self._known_tools |= {tool["name"] for tool in new}
        return f"Tools:\n{json.dumps(new)}\n\n" if new else ""

    def _state(self):
        if TASKS[self._number - 1].page == ADMIN:
            return self._admin.records()
        return self._page.evaluate("({...state(), saved})")

    def _next_request(self):
        deadline = time.monotonic() + LONGEST_ROUND_SECONDS
        while self._requests.empty():
            if time.monotonic() > deadline:
                raise TimeoutError(
                    f"The page did not ask the model again: {self._page.evaluate('assistant.getState().error')}"
                )
            self._page.wait_for_timeout(100)  # Playwright answers the page's dialogs only while it is being waited on.
        request = self._requests.get()
        self._characters += len(json.dumps(request.json["messages"], ensure_ascii=False))
        return request
