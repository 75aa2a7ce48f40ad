"""Scores somebody's wrapper against the corpus. See docs/testing-your-wrapper.md."""
