"""The models that can fill Algorithm 1's five places: their terms, fitting and prediction."""
