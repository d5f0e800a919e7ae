"""The user of a page that runs a job. The page may load again at any moment."""

import csv
import io
import json

from playwright.sync_api import expect

from tests.support.chat import Chat

# Each card is noted as it is drawn, on whichever page, so that none can come and go unseen.
_COUNT_CARDS = """setInterval(() => {
    const card = document.querySelector("pagehand-assistant")?.shadowRoot?.querySelector(".card.question");
    if (!card || card.noted) return;
    card.noted = true;
    localStorage.cards = JSON.stringify([...JSON.parse(localStorage.cards ?? "[]"), card.querySelector(".prompt").textContent]);
}, 20)"""
HEADER = ("Name", "Price", "Category")


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows([HEADER, *rows])
    return {"name": "New products.csv", "mimeType": "text/csv", "buffer": text.getvalue().encode()}


class User(Chat):
    def __init__(self, page):
        super().__init__(page)
        page.add_init_script(_COUNT_CARDS)
        self.errors = []
        page.on("console", lambda said: "pagehand" in said.text and self.errors.append(said.text))
        self.bar = page.locator("pagehand-job")

    def open(self, url):
        self.page.goto(url)
        self.page.evaluate("pagehand.open()")
        expect(self.input).to_be_visible()
        return self

    def hand_over(self, file):
        self.root.locator("[type=file]").set_input_files(file)
        expect(self.root.get_by_role("button", name=f"Remove {file['name']}")).to_be_visible()
        self.ask("Enter these products")

    def press(self, name):
        self.card.get_by_role("button", name=name, exact=True).click()

    def wait_for_end(self, seconds=240):
        """Fails as soon as a further question is put."""
        expect(self.card).to_have_count(0)
        ending = self.replies.filter(has_text="That is all.").or_(self.card)
        expect(ending).to_be_visible(timeout=seconds * 1000)
        assert (ending.inner_text().strip(), self.errors) == ("That is all.", [])

    def cards(self):
        return json.loads(self.page.evaluate("localStorage.cards ?? '[]'"))
