"""Where a model is served, as the environment's variables say."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

_OPENAI_BASE_URL = re.compile(r"https://([\w-]+\.)?api\.openai\.com/v1")


@dataclass(frozen=True, slots=True, kw_only=True)
class FlowAiConfig:
    """Where to send requests. `model` is the host's default; each request names its own."""

    model: str
    base_url: str
    api_key: str = field(default="", repr=False)
    #: Whether the server takes `response_format`. If not, an output schema is left out and the receipt says "text".
    structured_output: bool = False


def flow_ai_config(env: Mapping[str, str]) -> FlowAiConfig | None:
    """Read the PAGEHAND_ variables, then the IFC_LITE_AI_ ones. None unless they name a model and a base URL."""

    def read(name: str, prefixes: tuple[str, ...] = ("PAGEHAND_", "IFC_LITE_AI_")) -> str:
        return next(filter(None, ((env.get(prefix + name) or "").strip() for prefix in prefixes)), "")

    model, base_url = read("MODEL"), read("BASE_URL").rstrip("/")
    # A key must not follow a change of endpoint that was made under the other prefix.
    same_endpoint = base_url == read("BASE_URL", ("IFC_LITE_AI_",)).rstrip("/")
    api_key = read("API_KEY") if same_endpoint else read("API_KEY", ("PAGEHAND_",))
    if model and api_key and not base_url:
        raise ValueError("Say which host the key is for, with PAGEHAND_BASE_URL or a command's --base-url")
    if not model or not base_url:
        return None
    structured = read("STRUCTURED_OUTPUT")
    if structured not in ("", "true", "false"):
        raise ValueError("PAGEHAND_STRUCTURED_OUTPUT and IFC_LITE_AI_STRUCTURED_OUTPUT must be true, false or blank")
    structured_output = structured == "true" if structured else bool(_OPENAI_BASE_URL.fullmatch(base_url))
    return FlowAiConfig(model=model, base_url=base_url, api_key=api_key, structured_output=structured_output)
