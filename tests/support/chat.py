"""The panel, as its user meets it."""

from playwright.sync_api import expect


class Chat:
    def __init__(self, page):
        self.page = page
        self.root = page.locator("pagehand-assistant")
        self.input = self.root.get_by_role("textbox")
        self.card = self.root.locator(".card.question")
        self.error = self.root.get_by_role("group").get_by_role("alert")
        self.replies = self.root.locator(".assistant .bubble")
        self.scroller = self.root.locator(".scroller")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def say(self, text):
        self.input.fill(text)
        expect(self.button("Send")).to_be_enabled()
        self.input.press("Enter")

    def ask(self, text):
        """Send, and wait until the message is stored."""
        self.say(text)
        expect(self.input).to_have_value("")

    def answered(self, text):
        expect(self.replies.last).to_contain_text(text)
        self.idle()

    def idle(self):
        expect(self.button("Stop")).to_be_hidden()

    def expect_steps(self, *statuses):
        self.page.wait_for_function(
            """(wanted) => String([...document.querySelector("pagehand-assistant")?.shadowRoot.querySelectorAll(".steps li") ?? []]
                .map((step) => step.dataset.status)) === wanted""",
            arg=",".join(statuses),
        )
