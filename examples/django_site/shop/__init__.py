"""The site, and its one app."""
