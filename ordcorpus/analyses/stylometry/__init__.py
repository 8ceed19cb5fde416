"""Tables of features, and the maps, classes and authors that they show."""
