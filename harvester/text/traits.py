"""What is known about a token, as bits. The values are stored in segments."""

# Where the token stands. These are stored for each token.
GLUED = 1 << 0  # no space before it
INITIAL = 1 << 1  # opens a sentence, so its capital means nothing
INSIDE = 1 << 2  # part of a noun phrase
BRACKETED = 1 << 3
LINKING = 1 << 4  # inside a noun phrase only to join or describe its parts; outside one, part of an amount
POSITIONAL = 0x1F

# How it is spelled. These are stored once for each spelling.
UNSPACED = 1 << 5  # in a script that puts no spaces between words
VERB = 1 << 6  # more often a verb than part of a name
PREPOSITION = 1 << 7
CAPITAL = 1 << 8
PLURAL = 1 << 9
UPPER = 1 << 10
STOP = 1 << 11
PUNCTUATION = 1 << 12
NUMBER = 1 << 13
BREAK = 1 << 14  # ends a passage
ARTICLE = 1 << 15
CONJUNCTION = 1 << 16
CONNECTOR = 1 << 17  # may stand inside a name, as do "of", an apostrophe and a slash
POSSESSIVE = 1 << 18
NEGATOR = 1 << 19
SINGULAR_VERB = 1 << 20
WEAK = 1 << 21  # cannot end a name; as a separator, it parts clauses more often than names
SEPARATOR = 1 << 22  # a comma or the like
QUOTE = 1 << 23
OPENING = 1 << 24
CLOSING = 1 << 25
FULL_STOP = 1 << 26
EXCLAMATION = 1 << 27
DASH = 1 << 28  # or a colon: what follows describes what went before
LETTER = 1 << 29  # a single capital
DOTTED = 1 << 30  # an abbreviation that ends in a full stop

PROPER_PLURAL = CAPITAL | PLURAL  # together: "Williams", which need not be more than one "William"
NOT_A_WORD = STOP | PUNCTUATION | NUMBER | BREAK
