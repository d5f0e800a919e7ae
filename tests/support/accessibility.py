"""axe-core, from the project's node_modules."""

from tests.support.site import ROOT


def violations(page, selector):
    page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text("utf-8"))
    found = page.evaluate("(selector) => axe.run(selector, {preload: false})", selector)["violations"]
    return [(violation["id"], node["html"][:150]) for violation in found for node in violation["nodes"]]
