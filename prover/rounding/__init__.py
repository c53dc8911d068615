"""Can rounding change a spike? Number types for the one neuron rule, and the searches that use them."""
