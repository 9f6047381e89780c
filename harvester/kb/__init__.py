"""The knowledge base: each class's latest list and evidence, the user's decisions, and the sessions."""
