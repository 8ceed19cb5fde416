"""Model-written files for the demo and the tests."""
