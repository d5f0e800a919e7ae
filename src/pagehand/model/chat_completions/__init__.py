"""The transport for OpenAI's Chat Completions, and for the many servers that copy it."""

from pagehand.model.chat_completions._request import chat_completions_transport
from pagehand.model.transport.config import FlowAiConfig, flow_ai_config

__all__ = ["FlowAiConfig", "chat_completions_transport", "flow_ai_config"]
