"""From a list to a table: attributes, relations and answers to questions."""
