"""Finds certificates and counterexamples. Search may be wrong; the kernel decides."""
