"""What the corpus says of a class's members.

Start from `table` for attributes and their values, `pairs` for a relation that grows from seed pairs, `relations` for
one that is learned from labelled pages, and `answering` for questions.
"""
