"""Pure functions on arrays, which know neither corpus nor database."""
