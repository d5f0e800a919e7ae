"""The ready-made model adapter, which turns a stored conversation into requests for any transport."""

from pagehand.assistant.engine.replies.transport_model.adapter import TransportModel as TransportModel
