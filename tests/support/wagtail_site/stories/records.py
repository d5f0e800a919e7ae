"""What the site holds at the start, and what its database holds now."""

import re
from io import BytesIO
from pathlib import Path

from django.core.files.images import ImageFile
from PIL import Image as Picture
from wagtail.images.models import Image
from wagtail.models import Collection, Locale, Page, Site

from tests.support.wagtail_site.stories.models import Story

HOME_ID = 2
INTRO = (
    "<h2>Opening hours</h2>"
    f'<p>We open at <b>nine</b> on weekdays. See <a id="{HOME_ID}" linktype="page">the terms</a> first.</p>'
    "<ul><li>Bring a <i>coat</i></li><li>Leave the dog</li></ul>"
    '<embed alt="Harbour" embedtype="image" format="left" id="1"/>'
    "<p>Yours truly</p>"
)
BODY = [
    {"type": "heading", "value": "Getting here", "id": "first"},
    {"type": "paragraph", "value": "<p>Take the <b>ferry</b> from the pier.</p>", "id": "second"},
    {"type": "image", "value": 2, "id": "third"},
]


def create_site():
    """What Wagtail's own migrations put in a new database."""
    Locale.objects.create(language_code="en")
    Collection.add_root(name="Root")
    home = Page.add_root(title="Root", slug="root").add_child(instance=Page(title="Home", slug="home"))
    Site.objects.create(hostname="127.0.0.1", root_page=home, is_default_site=True)


def reset_records():
    Image.objects.filter(pk__gt=2).delete()
    for number, title in enumerate(("Harbour", "Ferry"), 1):
        if not Image.objects.filter(pk=number).exists():
            Picture.new("RGB", (60, 40), "teal").save(content := BytesIO(), "PNG")
            Image.objects.create(pk=number, title=title, file=ImageFile(content, f"{title}.png"))
    for story in Story.objects.all():
        story.delete()
    story = Story(title="Visit us", slug="visit", intro=INTRO, body=BODY)
    Page.objects.get(pk=HOME_ID).add_child(instance=story).save_revision().publish()


def all_records():
    story, latest = Story.objects.get(), Image.objects.latest("pk")
    return {
        "id": story.pk,
        "live": _fields_of(story),
        "draft": _fields_of(story.get_latest_revision_as_object()),
        "revisions": story.revisions.count(),
        "images": list(Image.objects.order_by("pk").values_list("title", flat=True)),
        "latest_image": {"id": latest.pk, "content": Path(latest.file.path).read_bytes().hex()},
    }


def _fields_of(story):
    body = [[block["type"], _without_keys(block["value"])] for block in story.body.get_prep_value()]
    return {"title": story.title, "intro": _without_keys(story.intro), "cover": story.cover_id, "body": body}


def _without_keys(value):
    """The editor gives each block of rich text a random key, and writes attributes in an order of its own."""
    if not isinstance(value, str):
        return value
    attribute = r' [\w-]+="[^"]*"'
    keyless = re.sub(r' data-block-key="\w+"', "", value)
    return re.sub(f"({attribute})+", lambda found: "".join(sorted(re.findall(attribute, found[0]))), keyless)
