"""From the assessors' signals to one confidence for each name, and from those to the cut and the size of the class."""
