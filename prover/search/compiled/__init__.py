"""The neuron rule in machine code: float64 under an error bound, with exact arithmetic where that cannot decide.

docs/filter.md derives the bound. Importing anything here loads NumPy and Numba.
"""
