"""An anonymous paper on what a nonlinear activation adds to a continuous-time RNN."""

PAPER = "The Effects of Nonlinearity on Approximation Capacity of Recurrent Neural Networks"
