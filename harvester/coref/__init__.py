"""Which names, mentions and records stand for the same thing. Import the module that you need."""
