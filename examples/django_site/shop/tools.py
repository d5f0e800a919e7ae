"""The assistant's tools. They are plain functions, so they may use the ORM, and `ctx.user` is Django's user."""

from decimal import Decimal

from django.core.exceptions import PermissionDenied, ValidationError

from pagehand.actions import ActionError
from pagehand.assistant import ToolContext, tool
from shop.models import Product


def require(ctx: ToolContext, verb: str) -> None:
    """The user's yes grants no permission, so each tool checks as the admin would."""
    if not ctx.user.has_perm(f"shop.{verb}_product"):
        raise PermissionDenied(f"You may not {verb} products.")


def planned_change(name: str, price: str, ctx: ToolContext) -> tuple[Product, Decimal]:
    require(ctx, "change")
    if (product := Product.objects.filter(name__iexact=name).first()) is None:
        raise ActionError(f"There is no product named {name}")
    try:
        return product, Product._meta.get_field("price").clean(price, product)
    except ValidationError as error:
        raise ActionError(" ".join(error.messages)) from None


@tool(approval_required=False, label="List the products")
def list_products(ctx: ToolContext) -> list[dict[str, object]]:
    """List the first 100 products, with their prices."""
    require(ctx, "view")
    return list(Product.objects.order_by("name").values("name", "price")[:100])


def preview_price(args: dict[str, str], ctx: ToolContext) -> list[dict[str, str]]:
    product, price = planned_change(args["name"], args["price"], ctx)
    return [{"label": f"Price of {product}", "before": f"{product.price:.2f}", "after": f"{price:.2f}"}]


@tool(preview=preview_price, label=lambda args: f"Set the price of {args['name']}", confirm_prompt="Change this price?")
def set_price(name: str, price: str, ctx: ToolContext) -> str:
    """Set a product's price, written as in "19.50"."""
    product, new = planned_change(name, price, ctx)
    Product.objects.filter(pk=product.pk).update(price=new)
    ctx.undo_with("restore_price", {"id": product.pk, "price": str(product.price)}, expect=f"{new:.2f}")
    return f"{product} now costs {new:.2f}."


def present_price(args: dict[str, int], ctx: ToolContext) -> str | None:
    require(ctx, "change")
    product = Product.objects.filter(pk=args["id"]).first()
    return product and f"{product.price:.2f}"


@tool(reversal_only=True, current_state=present_price)
def restore_price(id: int, price: str, ctx: ToolContext) -> None:
    """Undo runs this, and only while the price is still the one that `set_price` left."""
    require(ctx, "change")
    Product.objects.filter(pk=id).update(price=price)


TOOLS = [list_products, set_price, restore_price]
