"""The papers' figures, computed afresh in floating point. They are evidence: no verdict rests on them."""
