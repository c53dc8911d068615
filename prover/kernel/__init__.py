"""The rules that decide: replay, closed boxes, polynomial cases. Imports only the model."""
