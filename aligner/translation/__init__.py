"""Which words of one language stand for which terms of another: what search by words and glosses rest on."""
