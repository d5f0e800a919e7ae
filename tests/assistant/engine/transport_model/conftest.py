import pytest

from tests.support.stand_ins import STAND_INS


@pytest.fixture(params=STAND_INS, ids=lambda kind: kind.__name__)
def stand_in(request):
    with request.param() as running:
        yield running
