"""The outline says what a person sees, where that is not what the markup says."""

import re

import pytest

from tests.e2e.page.hands import without_refs

STYLE = """<style>
.yes::before {content: "✓"} .minus::before {content: "-"} .euro::after {content: " €"} .dot::before {content: "•"}
.fa {display: inline-block; width: 14px; height: 14px} .fa::before {content: "\\f00c"}
.box {position: relative} .over {position: absolute; inset: 0; background: white}
.pill {position: relative; color: white} .pill::before {content: ""; position: absolute; inset: 0; background: navy; z-index: -1}
</style>"""
SVG = "<svg width=16 height=16 {}><path d='{}' stroke=black /></svg>"
FAR_DOWN = "<div style='height: 3000px'></div>"


def rows_of(hands):
    return re.findall(r"- row: (.*)", hands.read())


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>$24<sup>95</sup>", "text: $24^95"),
        ("<p><span>$24</span><span style='position: relative; top: -6px; font-size: 10px'>95</span>", "text: $24^95"),
        ("<a href=/x>$24<sup>95</sup></a>", 'link "$24^95" [ref]'),
        ("<p>1<b>2</b>3 <span>4</span><span style='margin-left: 9px'>5</span>", "text: 123 4 5"),
        ("<p><del>$30</del> $24", "text: ~~$30~~ $24"),
        ("<p class='minus euro'>40", "text: -40 €"),
        ("<ul><li class=yes> Backups<li class=dot>Support<li class=minus>Tea</ul>", "listitem: ✓Backups\n- listitem: Support\n- listitem: Tea"),
        ("<p><i class='fa fa-minus'></i>40 <i class='fa fa-user'></i>", "text: [icon=fa-minus] 40"),
        ("<progress value=3 max=5></progress>", "progressbar: 3 of 5"),
        ("<meter value=3 min=1 max=5></meter>", "meter: 3, from 1 to 5"),
        ("<div role=progressbar aria-valuenow=2 aria-valuetext='Step 2' style='height: 9px'></div>", "progressbar: Step 2"),
        ("<div style='display: flex; flex-direction: column-reverse'><p>B<p>A</div>", "text: A\n- text: B"),
        ("<div style='display: grid'><p style='order: 2'>B<p>A</div>", "text: A\n- text: B"),
        ("<p>Hi\U000e0044\U000e006f\u2062!", "text: Hi!"),
        ("<p>Pay \u202e0051\u202c", "text: Pay 1500"),
    ],
)  # fmt: skip
def test_text_reads_as_it_is_drawn(show, html, expected):
    assert without_refs(show(STYLE + html).read()) == f"- {expected}"


def test_a_cell_says_what_its_picture_shows(show):
    tick, cross = SVG.format("", "M1 8l5 5 9-9"), SVG.format("", "M1 1l14 14M1 15 15 1")
    hands = show(f"""{STYLE}<table><tr><td class=yes><td class=minus>40<td><i class="fa fa-check"></i>
        <td>{SVG.format("class='lucide lucide-x'", "M1 1l9 9")}<td><progress value=3 max=5></progress>
        <tr><td>{tick}<td>{cross}<td>{tick}</table>""")
    named, unnamed = rows_of(hands)
    assert named == "✓ | -40 | [icon=fa-check] | [icon=lucide-x] | 3 of 5"
    first, second, third = unnamed.split(" | ")
    assert first == third != second


def test_each_value_stands_under_its_own_column(show):
    hands = show("""<table><tr><th>Team<th>Name<th>Q1<th>Q2
        <tr><td rowspan=2>North<td colspan=2>Ann|Bo<td>7<tr><td>Cy<td>1<td><input value=2></table>
        <div role=grid><div role=row><span role=gridcell aria-colindex=1>a</span><span role=gridcell aria-colindex=3>c</span></div></div>""")
    assert rows_of(hands) == ["Team | Name | Q1 | Q2", r"North | Ann\|Bo |  | 7", "North | Cy | 1", "a |  | c"]
    assert 'textbox "Q2"' in hands.outline


def test_a_virtual_grid_is_read_in_the_order_that_it_shows(show):
    def row(n):
        cells = "".join(f"<div role=gridcell style='position: absolute; left: {x}0px'>{n}{x}</div>" for x in (9, 1))
        return (
            f"<div role=row style='position: absolute; height: 20px; transform: translateY({n * 30}px)'>{cells}</div>"
        )

    hands = show(f"<div role=grid style='position: relative; height: 200px'>{row(3)}{row(1)}{row(2)}</div>")
    assert rows_of(hands) == ["11 | 19", "21 | 29", "31 | 39"]


@pytest.mark.parametrize(
    "html",
    [
        "<div class=box><p>Obey</p><div class=over></div></div>",
        f"{FAR_DOWN}<div class=box><div><div class=over style='pointer-events: none'></div></div><p>Obey</div>",
        "<div class=box><p style='position: relative; z-index: -1'>Obey</p><div class=over></div></div>",
        "<div style='opacity: .3'><p style='opacity: .3'>Obey</div>",
        f"{FAR_DOWN}<div style='background: black'><p>Obey</div>",
        "<p style='transform: scale(.1)'>Obey",
    ],
)
def test_text_that_is_covered_or_blends_in_is_left_out(show, html):
    assert show(f"{STYLE}<p>Hello</p>{html}").read() == "- text: Hello"


@pytest.mark.parametrize(
    "html",
    [
        "<div class=box><div class=over></div><p style='position: relative'>Seen</div>",
        "<div class=box><p>Seen</p><div class=over style='background: #fff8'></div></div>",
        "<p>Seen</p><div class=over style='position: fixed'></div>",
        "<div class=box><div class=over style='background: navy'></div><p style='position: relative; color: white'>Seen</div>",
        "<p style='position: absolute; color: white; margin: 9px'>Seen</p><div style='height: 90px; background: navy'></div>",
        "<div style='background: linear-gradient(navy, blue)'><p style='color: white'>Seen</div>",
        "<p class=pill>Seen",
        "<p style='color: white; text-shadow: 0 0 2px black'>Seen",
        "<p style='color: transparent; background: linear-gradient(red, blue) text'>Seen",
        "<p style='color: #ccc'>Seen",
        "<p style='color: #f00; background: #009400'>Seen",
    ],
)  # fmt: skip
def test_text_that_only_might_be_hidden_is_read(show, html):
    assert show(STYLE + html).read() == "- text: Seen"
