"""Page actions: hands for a page that has registered nothing. Only a page that asks for them fetches this part.

Everything here is plain Python. It learns of the page, and acts on it, only through the `Dom` of `dom.py`, which
`pagehand.browser.page` implements.

    reading   reading/ turns facts into an outline, with refs.py, and tables/ into rows
    judging   refusals.py and rules.py decide, asking/ words the question, and writes/ holds what no yes covers
    acting    gestures.py, drag/, grids/ and fill/ (with a recipe from fields/), inside outcome.py's watch
    offered   actions.py to a model, and helpers.py to a site's own actions
"""
