"""Lets the controller, and so the panel, drive any AG-UI 1.0 agent. Runs anywhere."""

from pagehand.assistant.agui.backend import AguiBackend

__all__ = ["AguiBackend"]
