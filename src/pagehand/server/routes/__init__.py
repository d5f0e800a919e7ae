"""The assistant's HTTP routes, with no web framework.

`handlers.py` has the table of routes. A request passes `guards.py`, and gets one of `answers.py` or, for a turn, a
`stream.py`. A face, such as `server/app.py` or `django/views.py`, only translates to and from its framework.
"""
