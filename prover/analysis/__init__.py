"""Continuous-time RNNs: identities, enclosures and fits."""
