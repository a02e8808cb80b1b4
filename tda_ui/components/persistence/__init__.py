"""Filtrations, barcodes and persistence diagrams."""
