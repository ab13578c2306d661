"""From a row's cells to an article's title, date, authors and text."""
