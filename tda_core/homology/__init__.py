"""Persistent homology of cubical and Vietoris-Rips complexes."""
