"""The drawing pad, the forest's answer and its reasons."""
