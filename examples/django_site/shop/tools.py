"""A tool of the site's own, for what the admin does not offer. It is a plain function, so it may use the ORM."""

from django.db.models import Avg, Count, Max, Min

from pagehand.assistant import tool
from shop.models import Product


@tool(permissions=["shop.view_product"], approval_required=False, label="Sum up the prices")
def price_summary() -> dict[str, object]:
    """Count the products, and give their lowest, mean and highest price."""
    return Product.objects.aggregate(count=Count("pk"), lowest=Min("price"), mean=Avg("price"), highest=Max("price"))
