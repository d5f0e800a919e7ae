"""Tests here drive Chromium. Their fixtures (`tab`, `shared_tab`, `open_tab`, `site`) are in tests/support."""
