"""What a network, a spec and a question are. Imports the standard library only."""
