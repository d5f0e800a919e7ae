"""What several registrations say of the page together."""

import pytest

from pagehand.actions import ActionRuntime, Suggestion


def test_every_part_adds_its_detail_to_the_newest_view():
    runtime, selected = ActionRuntime(), [2]
    runtime.register([], {"detail": "Signed in as Ada"})
    assert runtime.page_context() == {"title": "", "summary": "Signed in as Ada"}
    runtime.register([], {"title": "Home", "summary": "Hidden by the next view"})
    runtime.register([], {"title": "Orders", "route": "/orders", "summary": "40 orders"})
    close_table = runtime.register([], lambda: {"detail": f"{selected[-1]} are selected" if selected else None})
    selected.append(3)
    summary = "40 orders\nSigned in as Ada\n3 are selected"
    assert runtime.page_context() == {"title": "Orders", "route": "/orders", "summary": summary}
    for change in (selected.clear, close_table):
        change()
        assert runtime.page_context()["summary"] == "40 orders\nSigned in as Ada"


def test_suggestions_follow_the_view():
    runtime = ActionRuntime()
    runtime.register([], {"suggestions": ["Help"]})
    leave = runtime.register([], {"title": "Orders", "suggestions": [{"label": "Late", "message": "List late orders"}]})
    runtime.register([], {"title": "A dialog"})
    assert runtime.suggestions() == [Suggestion("Late", "List late orders")]
    leave()
    assert runtime.suggestions() == [Suggestion("Help", "Help")]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ({}, "needs a title"),
        ({"summary": "Rows", "detail": "Two"}, "needs a title"),
        ({"detail": 7}, "detail must be text"),
        ({"suggestions": "Help"}, "must be a list"),
        ({"suggestions": ["Help"] * 13}, "at most 12"),
        ({"suggestions": [" "]}, "must be text"),
        ({"suggestions": [{"label": "Help"}]}, "a label and a message"),
    ],
)
def test_a_bad_page_is_refused(page, cause):
    with pytest.raises(TypeError, match=cause):
        ActionRuntime().register([], page)
