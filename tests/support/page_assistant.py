"""The markup that gives any page an assistant with the page actions and nothing else, as a site's template would."""

import json

from tests.support.provider_server import chat_reply
from tests.support.site import LOADER

_SCRIPT = """
window.api = await pagehand.load();
window.runtime = api.createActionRuntime();
runtime.register(await api.createPageActions(window.pageOptions));
window.assistant = await api.createAssistant({runtime, model: {baseUrl: BASE_URL, model: "any"}, context: {
    appKey: "site", systemPromptFragment: "You help the user of this site.", currentPage: location.pathname,
    userPermissions: [], identity: {userId: "user"}, toolTransport: {kind: "in-process"},
}});
const allowed = new Set();
const allow = ({messages, questions: [question]}) => {
    window.lastMessage = messages.at(-1)?.content;
    if (!question || allowed.has(question.id)) return;
    allowed.add(question.id);
    sessionStorage.questions = JSON.stringify([...JSON.parse(sessionStorage.questions ?? "[]"), question.prompt]);
    sessionStorage.card = JSON.stringify(question);
    assistant.decide(question.id, sessionStorage.decision ?? "approve");
};
assistant.subscribe(allow);
allow(assistant.getState());
"""


def assistant_head(provider):
    """The assistant's user allows everything, unless `sessionStorage.decision` says otherwise.

    `questions_asked` gives what they were asked.
    """
    return f'{LOADER}<script type="module">{_SCRIPT.replace("BASE_URL", json.dumps(provider.base_url))}</script>'


def send(page, text):
    page.wait_for_function("window.assistant?.getState?.().status === 'idle'")
    page.evaluate("(text) => void assistant.send(text)", text)


def wait_for_reply(page, text, seconds=120):
    """Each call of `getState` copies the whole conversation, so this looks at what the subscriber last saw."""
    page.wait_for_function("(text) => window.lastMessage === text", arg=text, timeout=seconds * 1000)


def questions_asked(page):
    return json.loads(page.evaluate("sessionStorage.questions ?? '[]'"))


def latest_responses(request):
    """What the model is told of the calls in its last reply."""
    messages = request.json["messages"]
    last_reply = max(index for index, message in enumerate(messages) if message["role"] != "tool")
    # The last message of a request also carries the page context, after its JSON.
    return [json.JSONDecoder().raw_decode(message["content"])[0] for message in messages[last_reply + 1 :]]


def run_job(page, provider, steps, for_each=None):
    """Have the model run one job, and give what it is then told."""
    job = {"title": "The job", "steps": steps} | ({"for_each": for_each} if for_each else {})
    ending = f"Done after {len(provider.requests)}."
    provider.queue(
        chat_reply(calls=[("run_steps", job)], call_id=lambda _: f"job{len(provider.requests)}"), chat_reply(ending)
    )
    send(page, "Do the job")
    wait_for_reply(page, ending, seconds=90)
    return latest_responses(provider.requests[-1])[0]
