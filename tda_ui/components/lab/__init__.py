"""The figures of the Lab."""
