"""The template tags, which `{% load pagehand %}` finds."""
