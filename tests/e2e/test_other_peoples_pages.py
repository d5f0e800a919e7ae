"""Our elements in frames, and beside dialogs that the page has made by hand."""

from playwright.sync_api import expect

from tests.support.provider_server import chat_reply

DIALOG = """<div id="backdrop" role="dialog" aria-modal="true" aria-label="Edit" hidden><input id="inside" aria-label="Name"></div>"""
OPEN_DIALOG = """
    backdrop.style.cssText = "position: fixed; inset: 0; z-index: 2147483647; background: #0008";
    inside.style.cssText = `position: fixed; top: 100px; left: ${arg}px`;
    backdrop.hidden = false;
    inside.focus();
    const options = {capture: true, signal: testEnded};
    document.addEventListener("focusin", () => backdrop.hidden || inside.focus(), options);
    for (const type of ["pointerdown", "click", "keydown"]) document.addEventListener(type, () => (window.leaked = type), options);
"""


def test_the_panel_is_styled_in_a_frame_and_after_it_moves(panel_page):
    chat = panel_page("<iframe></iframe>")
    displays = chat.js("""
        const {element} = await api.mountAssistant(frames[0].document.body, connection);
        const display = () => element.ownerDocument.defaultView.getComputedStyle(element).display;
        const seen = [display()];
        for (const parent of [document.body, frames[0].document.body]) { parent.append(element); seen.push(display()); }
        return seen;
    """)
    assert displays == ["flex"] * 3


def test_the_panel_rises_above_a_backdrop_and_sinks_back(panel_page, provider):
    chat = panel_page(DIALOG).mount()
    provider.queue(chat_reply("Hello"))
    surface = chat.root.locator(".surface")
    before = surface.bounding_box()
    chat.js(OPEN_DIALOG, 600)
    chat.input.click()
    chat.page.keyboard.type("Hi")
    chat.button("Send").click()
    chat.answered("Hello")
    assert (surface.bounding_box(), chat.js("return window.leaked")) == (before, None)
    chat.js("backdrop.hidden = true")
    expect(surface).to_have_css("position", "static")
    assert surface.bounding_box() == before


def test_the_panel_never_rises_over_a_modals_control(panel_page):
    chat = panel_page(DIALOG).mount()
    chat.js(OPEN_DIALOG, 100)
    chat.frames()
    assert chat.js("return document.elementFromPoint(110, 110).id") == "inside"


def test_results_are_not_written_twice_where_a_library_has_added_to_json_to_everything(tab):
    result = tab.js("""
        const types = [Array, String, Number];
        for (const type of types) type.prototype.toJSON = function () { return `written ${this}`; };
        const runtime = api.createActionRuntime();
        runtime.register([{name: "echo", inputSchema: {required: ["rows"]}, run: async (args) => args}]);
        const response = await runtime.execute({name: "echo", args: {rows: ["a", 1]}});
        for (const type of types) delete type.prototype.toJSON;
        return response.result;
    """)
    assert result == {"rows": ["a", 1]}
