"""The papers' claims, one a file, found by `prover.claims`."""
