"""The lesson's editors and navigation."""
