"""The ready-made model adapter, which turns a stored conversation into requests for any transport."""

from pagehand.assistant._engine.transport_model.adapter import TransportModel as TransportModel
