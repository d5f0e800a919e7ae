"""The launcher's window, while the assistant works on the page beneath it. `web/window` draws what is decided here."""
