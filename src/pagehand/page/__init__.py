"""Page actions: hands for a page that has registered nothing. Only a page that asks for them fetches this part.

Everything here is plain Python. It learns of the page, and acts on it, only through the `Dom` of `dom.py`, which
`pagehand.browser.page` implements.

    reading   facts ─ outline.py ─ excerpts.py ─ reading.py, with refs.py
    judging   refusals.py and rules.py decide, and cards.py words the question
    acting    gestures.py and filling.py (with a recipe from fields/), inside outcome.py's watch
    offered   actions.py to a model, and helpers.py to a site's own actions
"""
