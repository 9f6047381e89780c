"""Find every member of a class in your documents, with the evidence for each."""
