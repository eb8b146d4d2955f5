"""Words that can be searched for, but never say what a story is about."""

_FUNCTION_WORDS = """
about above across after again against ago all almost along already also although always am among
another any anyone anything around away back because been before being below between both came can
cannot come could did do does doing done down due during each either else enough even ever every few
from further get gets getting go goes going got had has have having he her here hers herself him
himself his how however i its itself just last least less let like likely made make many may me
might more most much must my neither never next nor now off often once one only onto other others
our out over own per perhaps put quite rather really said same say saying says see several shall she
should since so some something soon still take than them those though three through thus today told
tomorrow too toward towards two under unless until up upon us very via want we well were what when
where whether which while who whom whose why within without would yesterday yet you your
"""
_CALENDAR_WORDS = """
monday tuesday wednesday thursday friday saturday sunday january february march april june july
august september october november december jan feb mar apr jun jul aug sep sept oct nov dec
"""
_CONTRACTIONS = ("n't", "'m", "'re", "'ve", "'ll", "'d")
_WEB_WORDS = "http https www com html rt amp"
_COMMON = frozenset(f"{_FUNCTION_WORDS} {_CALENDAR_WORDS} {_WEB_WORDS}".split())


def is_common(word: str) -> bool:
    """For a readable, lower-case word."""
    return word in _COMMON or len(word) < 2 or word.endswith(_CONTRACTIONS)
