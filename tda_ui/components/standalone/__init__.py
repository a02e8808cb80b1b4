"""The inspector outside the app: in a notebook, or on any web page."""
