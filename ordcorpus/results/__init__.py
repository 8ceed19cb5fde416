"""Tables that remember their origin, and the ways to show and save them."""
