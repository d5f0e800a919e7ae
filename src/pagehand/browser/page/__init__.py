"""Gives `pagehand.page` the real page. This part is fetched only by a page that asks for it."""

from functools import partial

from pagehand._shared.checks import check_function
from pagehand.actions import Action
from pagehand.actions.watching.feedback import Target
from pagehand.browser._ffi.parts import load_part
from pagehand.browser._ui import attention
from pagehand.browser.page.dom import Selectors, open_dom
from pagehand.page.actions import page_actions
from pagehand.page.asking.named import elements_named
from pagehand.page.helpers import PageHelpers
from pagehand.page.job_action import JobHooks, run_steps
from pagehand.page.refs import RefBook
from pagehand.page.steps import Ask, Page, PageStep as PageStep
from pagehand.page.writes.traffic import IsWrite, PageRequest as PageRequest, Traffic

#: One for the page, so that a ref outlives the registration that gave it out.
_refs = RefBook()
_traffic = Traffic()


async def create_page_actions(
    *,
    root: Target = None,
    private: Selectors = None,
    off: Selectors = None,
    ask: Ask | None = None,
    write: IsWrite | None = None,
) -> list[Action]:
    """Actions with which a model can work any page, such as `read_page`, `fill_fields` and `click`.

    Only what is inside `root` is in reach. The text of what matches `private` never leaves the page, and what matches
    `off` is neither read nor touched. `ask` can overrule, for each step, whether the user is asked first, and `write`,
    for each request that a step sets off, whether it needs a yes.
    """
    check_function(ask, "ask")
    check_function(write, "write")
    await load_part("page")
    page = Page(open_dom(root, private, off), _refs, _traffic, ask, write)

    async def load_jobs() -> JobHooks:
        await load_part("jobs")
        from pagehand.browser.jobs import job_action

        return job_action(page)

    actions = page_actions(page)
    attention.finders.update({action.name: partial(elements_named, page) for action in actions})
    return [*actions, run_steps(load_jobs)]


async def create_page_helpers(*, root: Target = None, private: Selectors = None, off: Selectors = None) -> PageHelpers:
    """Reading, filling, clicking and waiting for a site's own actions. The options are those of the page actions."""
    await load_part("page")
    return PageHelpers(Page(open_dom(root, private, off), _refs, _traffic))
