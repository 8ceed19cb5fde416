"""How an analysis is declared, so that every interface can offer it."""
