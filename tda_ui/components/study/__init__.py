"""The figures of the study pages."""
