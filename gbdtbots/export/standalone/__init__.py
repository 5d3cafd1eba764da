"""A bot as one Python file that needs only NumPy: the product's own code, run without compiling it."""
