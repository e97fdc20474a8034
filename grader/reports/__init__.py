"""Views of a result: text, pages and CI formats."""
