"""The assistant's tools. They are plain functions that use the ORM, and each names the permissions that it needs."""

from decimal import Decimal

from django.shortcuts import get_object_or_404

from pagehand.actions import ActionError, Change, Draft
from pagehand.assistant import ToolContext, tool
from shop.models import Product


@tool(permissions=["shop.view_product"], approval_required=False, label="List the products")
def list_products() -> list[dict[str, object]]:
    """List the first 100 products, with their prices."""
    return list(Product.objects.order_by("name").values("name", "price")[:100])


def plan_price(args: dict[str, str]) -> Draft:
    product = get_object_or_404(Product, name__iexact=args["name"])
    new: Decimal = Product._meta.get_field("price").clean(args["price"], product)
    change = Change(f"Price of {product}", f"{product.price:.2f}", f"{new:.2f}")
    return Draft(changes=[change], basis={"id": product.pk, "old": change.before, "new": change.after})


@tool(
    permissions=["shop.change_product"],
    prepare=plan_price,
    label=lambda args: f"Set the price of {args['name']}",
    confirm_prompt="Change this price?",
)
def set_price(name: str, price: str, ctx: ToolContext) -> str:
    """Set a product's price, written as in "19.50"."""
    id, old, new = ctx.basis["id"], ctx.basis["old"], ctx.basis["new"]
    if not Product.objects.filter(pk=id, price=old).update(price=new):
        raise ActionError("Someone has just changed the price", reason="stale")
    ctx.undo_with("restore_price", {"id": id, "price": old}, expect=new)
    return f"{name} now costs {new}."


def present_price(args: dict[str, int]) -> str | None:
    product = Product.objects.filter(pk=args["id"]).first()
    return product and f"{product.price:.2f}"


@tool(permissions=["shop.change_product"], reversal_only=True, current_state=present_price)
def restore_price(id: int, price: str) -> None:
    """Undo runs this in one transaction with `present_price`, and only while that gives what `set_price` left."""
    Product.objects.filter(pk=id).update(price=price)


TOOLS = [list_products, set_price, restore_price]
