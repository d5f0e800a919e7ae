"""The one way from a model's call to its effect, for actions, page steps and a host's tools alike.

    call ─ validate ─ prepare ─▶ Plan ─ ask ─ prepare again ─ compare ─ run

`pipeline.py` has that order, and `rules.py` says which steps ask. An action and a tool each reach the pipeline as a
`Step`, which says only where a question waits and how the step runs.
"""
