"""Page actions: hands for a page that has registered nothing. This part is fetched only by a page that asks for it."""
