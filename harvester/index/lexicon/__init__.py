"""Every name that the detector has read in a corpus, with its counts, a sample of its mentions and its contexts."""
