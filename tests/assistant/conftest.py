from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from pagehand.assistant import MemoryAttachments, ServerBackend
from pagehand.server import HttpxClient, create_app
from tests.assistant.support import Host
from tests.assistant.tab import Tab
from tests.server.support import by_header, running


@pytest.fixture
def host():
    return Host()


@pytest.fixture(params=["local", "server"])
async def connect(request, host):
    """Gives a function that starts the host's side, and gives a function that opens a tab on it."""
    tabs = []
    async with AsyncExitStack() as stack:

        async def connect(**options):
            host.files = MemoryAttachments()
            if request.param == "local":
                backend = host.backend(attachments=host.files, **options)
            else:
                parts = {"model": host.model, "tools": host.tools, "app_key": "operator", "system_prompt": "Be brief."}
                database = SimpleNamespace(conversations=host.storage, approvals=host.approvals, attachments=host.files)
                app = create_app(authenticate=by_header, database=database, **parts | options)
                url = await stack.enter_async_context(running(app))
                backend = ServerBackend(endpoint=url, http=HttpxClient(), headers={"x-user": "user-1"})
            return lambda wrap=lambda same: same, **options: tabs.append(Tab(wrap(backend), **options)) or tabs[-1]

        yield connect
        for tab in tabs:
            tab.chat.dispose()


@pytest.fixture
async def new_tab(connect):
    return await connect()


@pytest.fixture
def tab(new_tab):
    return new_tab()
