"""Stands in for a model, so that the site can be tried without one. It understands two sentences."""

import json
import re

from pagehand.assistant import Completion, CompletionRequest, ToolCall

SET_PRICE = re.compile(r"set the price of (.+) to (\d+(?:\.\d+)?)\.?", re.IGNORECASE)
RAISE_PRICES = re.compile(r"raise these .*prices by (\d+) ?%\.?", re.IGNORECASE)
HELP = (
    "I am a stand-in for a model. Try “Set the price of Teapot to 19.50”, or tick rows and “Raise these prices by 5%”."
)


class StandIn:
    """Finds the products, saves their new prices by a query, and then says which they were."""

    async def complete(self, request: CompletionRequest) -> Completion:
        asked = next(message.content.strip() for message in reversed(request.messages) if message.role == "user")
        selection = (request.page or {}).get("selection", {})
        if match := SET_PRICE.fullmatch(asked):
            filters, price = {"name": match[1]}, match[2]
        elif (match := RAISE_PRICES.fullmatch(asked)) and isinstance(selection.get("ticked"), list):
            filters, price = {"pk__in": selection["ticked"]}, f"ROUND(price * (100 + {match[1]}) / 100.0, 2)"
        else:
            return Completion(HELP)

        last = request.messages[-1]
        if last.role != "tool":
            return call("admin_find", {"filters": filters, "as": "found"})
        result = json.loads(last.content)
        if result.get("row_count"):
            return call("admin_save", {"rows_from": f"SELECT pk, {price} AS price FROM found"})
        if not result.get("changed"):
            return Completion("Nothing was changed. The step says why.")
        links = ", ".join(f"[{each['record']}]({each['link']})" for each in result["first_records"])
        return Completion(f"Prices changed: {result['changed']}. Among them: {links}.")


def call(tool: str, arguments: dict[str, object]) -> Completion:
    return Completion(None, [ToolCall("", tool, {"model": "shop.product", **arguments})])
