"""The transport for OpenAI's Responses API."""

from pagehand.model.responses._request import responses_transport

__all__ = ["responses_transport"]
