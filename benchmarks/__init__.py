"""Timings beside the real peers. `python -m benchmarks` runs them."""
