from harvester.taggers.chunks import Conll

__all__ = ["Conll"]
