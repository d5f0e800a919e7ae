import pytest

from pagehand.testing import ScriptedModel
from tests.e2e.launcher.site import tagged_site


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
def shop(bundle, model, tmp_path):
    with tagged_site(bundle, model, tmp_path) as site:
        yield site


@pytest.fixture
def visit(shop, new_tab, context):
    """Opens a new page of the shop in a new tab. It has no Cache Storage, so each start asks the site for its files."""
    context.add_init_script("delete window.caches")
    return lambda *arguments, **options: shop.open(new_tab(), shop.page(*arguments, **options))
