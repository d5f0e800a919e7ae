"""axe-core, from the project's node_modules."""

from tests.support.site import ROOT

# Without `resultTypes`, axe would also describe each element that passes, and that is much of its work.
_RUN = """async (selector) => {
    const {violations} = await axe.run(selector, {preload: false, resultTypes: ["violations"]});
    return violations.flatMap(({id, nodes}) => nodes.map((node) => [id, node.html.slice(0, 150)]));
}"""


def violations(page, selector):
    if not page.evaluate("'axe' in window"):
        page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text("utf-8"))
    return [tuple(violation) for violation in page.evaluate(_RUN, selector)]
