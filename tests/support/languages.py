"""Notes every text that our elements ever show in a tab, to find any that is not in the page's language."""

import re

from pagehand.messages.catalogues import language_for

# Code, and a date that the browser has written, are in no catalogue.
WATCH = """
const note = (root, seen) => {
    for (const node of root.querySelectorAll("*")) {
        if (node.shadowRoot) note(node.shadowRoot, seen);
        if (root === document || node.closest("pre, time")) continue;
        for (const name of ["aria-label", "title", "placeholder"]) seen.add(node.getAttribute(name) ?? "");
        for (const child of node.childNodes) seen.add(child.nodeValue ?? "");
    }
};
window.textsSeen = () => {
    const seen = new Set(JSON.parse(sessionStorage.seen ?? "[]"));
    note(document, seen);
    return JSON.parse(sessionStorage.seen = JSON.stringify([...seen]));
};
if (location.protocol === "http:") setInterval(textsSeen, 30);
"""


def words_in(text):
    return set(re.findall(r"[^\W\d_]+", text))


def words_of_catalogue(tag):
    forms = (each if isinstance(each, list) else [each] for each in language_for(tag).messages.values())
    return words_in(re.sub(r"\{.*?\}|\w+_\w+", " ", " ".join(form for each in forms for form in each)))


def foreign_texts(page, tag, allowed=""):
    """The texts with a word in Latin letters that is neither in that language's catalogue nor among `allowed`."""
    known = words_of_catalogue(tag) | words_in(allowed)
    seen = page.evaluate("textsSeen()")
    assert len(seen) > 20
    return [text for text in seen if any(re.search("[A-Za-z]", word) for word in words_in(text) - known)]
