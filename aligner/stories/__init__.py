"""Stories: the documents on one event, in every language."""
