"""Nguyen, Datres, Araya and Kutyniok on what recurrent spiking networks can express."""

PAPER = "Expressive Power of Recurrent Spiking Neural Networks for Sequence Modeling"
