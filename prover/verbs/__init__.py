"""The API's verbs: each poses a question, runs a search and has the kernel check the answer."""
