"""From feature tables to models: selection, training copies and forests."""
