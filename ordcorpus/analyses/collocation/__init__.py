"""The words that go with a node."""
