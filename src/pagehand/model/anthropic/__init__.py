"""The transport for Anthropic's Messages API."""

from pagehand.model.anthropic._request import anthropic_transport

__all__ = ["anthropic_transport"]
