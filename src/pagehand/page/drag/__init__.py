"""The action `drag`. The rule: a drag has worked only if the thing is then seen where it was meant to go."""
