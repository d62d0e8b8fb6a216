"""Text that tends to be mangled on its way through a format, a query language or a page."""

from support.oracle import fold

CONTROL_CHARACTERS = 'tab\t cr\r lf\n comma, quote" one\x01 end'
EMOJI = "Rocket \U0001f680"

# None stands for no name at all.
NEARLY_NULL = ["C:\\Users\\201", "\\N", "", None]

QUERY_SYNTAX = ["O'Brien", "100%", "a_b", "${env:HOME}", "'; drop table x --"]
# What those would also find if they were taken as patterns, or lost a character.
QUERY_SYNTAX_DECOYS = ["OBrien", "1000", "axb", "env:HOME", "drop table x"]

MARKUP = "<img src=x onerror=alert(1)>"
SCRIPT_URL = "javascript:alert(1)"

# Bytes in a file, and the text that they must become.
REPAIRS = {b"nul\x00byte": "nul\ufffdbyte", b"bad\xffbyte": "bad\ufffdbyte"}


def having_words(text, candidates):
    """Those of the names that `q` finds for the text."""
    return [name for name in candidates if all(word in fold(name) for word in fold(text).split())]
