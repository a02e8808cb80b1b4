"""The sliders and curves of the Robustness page."""
