"""Exact and symbolic proofs about recurrent spiking networks. `__init__.pyi` lists the public names."""

import lazy_loader

# Each name is imported on first use, so that a small job never pays for Numba, SymPy or Z3.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
