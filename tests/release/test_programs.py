"""Programs that were written from the docs of the latest release work with the present code."""

import runpy

import pytest

from pagehand.assistant import TransportModel
from pagehand.model import TextBlock, TokenUsage, ToolTurn
from pagehand.testing import check_approvals, check_storage
from tests.release import program
from tests.release.recordings import LATEST, recorded
from tests.server.support import running


def examples(place):
    found = recorded(LATEST, "examples.json")
    return [pytest.param(example, id=name) for name, example in found.items() if example["in"] == place]


@pytest.mark.parametrize("example", examples("cpython"))
def test_an_example_of_the_docs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (script := tmp_path / "example.py").write_text(example["source"], "utf-8")
    runpy.run_path(str(script), run_name="__main__")


@pytest.mark.peers  # Each needs an interpreter of its own, which makes them slow.
@pytest.mark.parametrize("example", examples("in-page"))
def test_an_example_of_the_docs_in_a_page(example, site, open_tab):
    tab = open_tab('<div id="chat"></div><input id="name">')
    if example["language"] == "python":
        tab.py(f"{example['source']}\nNone")
    else:
        tab.js("await import(arg)", site.file("example.js", example["source"]))


async def test_a_model_stores_and_backends_of_the_users_own():
    await program.own_adapters()


async def test_those_stores_still_pass_the_contract():
    await check_storage(program.Conversations())
    await check_approvals(program.Approvals())


async def test_a_transport_of_the_users_own():
    async def transport(call):
        call.on_text(answer := f"{call.model} heard {len(call.messages)} message")
        return ToolTurn([TextBlock(answer)], "end_turn", TokenUsage(input_tokens=5, output_tokens=4))

    model = TransportModel(transport, model="small", max_output_tokens=100, timeout_ms=60_000, max_history_chars=999)
    page = program.Page(
        program.LocalBackend(context=program.CONTEXT, model=model, storage=program.Conversations()), "c"
    )
    state = await page.do(page.chat.send("Hello"))
    assert (state.messages[-1].content, state.usage.output_tokens) == ("small heard 1 message", 4)


async def test_the_server_with_the_users_own_stores():
    deleted = []
    async with running(program.server(program.Database(), deleted)) as url:
        await program.client(url)
    assert deleted == [("zoë", 3)]
