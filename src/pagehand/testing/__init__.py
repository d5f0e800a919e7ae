"""Help for testing code that uses pagehand."""
