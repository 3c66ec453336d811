"""The German and English words of dates, in lower case. Most are alternatives of a regular expression."""

_MONTH_NAMES = (
    "januar jänner january jan",
    "februar february feb febr",
    "märz maerz march mär mrz mar",
    "april apr",
    "mai may",
    "juni june jun",
    "juli july jul",
    "august aug",
    "september sep sept",
    "oktober october okt oct",
    "november nov",
    "dezember december dez dec",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
SEASON = "frühjahr|frühling|sommer|herbst|winter|spring|summer|autumn|fall"

# The German ones are stems, since they are inflected.
_ORDINAL_NAMES = (
    "first erst,second zweit,third dritt,fourth viert,fifth fünft,sixth sechst,seventh siebt,eighth acht,"
    "ninth neunt,tenth zehnt,eleventh elft,twelfth zwölft,thirteenth dreizehnt,fourteenth vierzehnt,"
    "fifteenth fünfzehnt,sixteenth sechzehnt,seventeenth siebzehnt,eighteenth achtzehnt,"
    "nineteenth neunzehnt,twentieth zwanzigst,twenty-first einundzwanzigst"
)
ORDINALS = {name: n for n, names in enumerate(_ORDINAL_NAMES.split(","), 1) for name in names.split()}
ORDINAL_ENDING = r"\.|st|nd|rd|th|te[nrs]?|e|ème"

CENTURY = r"jahrh\w*|jh\w{0,3}|centur\w+|cent|siècle"
MILLENNIUM = r"jahrtausend\w*|jt|jtsd|mill?enn?i\w+"

# How many of each make a whole.
FRACTIONS = {
    "half|hälfte|haelfte|h": 2,
    "third|drittel|dr": 3,
    "quarter|viertel|quartal|v": 4,
    "decade|jahrzehnt|dekade": 10,
}
# Each part's first and last year within a century, and within a decade.
PARTS = {
    r"early|früh(?:e[nrs]?)?": ((0, 33), (0, 3)),
    r"mid|middle|mittlere[nrs]?": ((33, 66), (3, 6)),
    r"late|later|spät(?:e[nrs]?)?": ((66, 99), (6, 9)),
    r"anfang|anf|beginn|beginning|start": ((0, 15), (0, 3)),
    r"mitte": ((45, 55), (3, 6)),
    r"ende|end|ausgehende[nrs]?": ((85, 99), (6, 9)),
}
LAST = r"last|final|latter|letzte[nrs]?"
TURN = r"turn|wende|jahrhundertwende"
FILLER = r"of|the|des|der|dem|den|die|das|d|zum|vom|im|in|year|jahre?|anno"

CIRCA = r"um|ca|cca|circa|zirka|c(?!\d)|etwa|gegen|ungefähr|about|around|approx|approximately|vers"
BEFORE = r"vor|before|ante|pre|bis|until|till|spätestens|prior to|nicht nach|not after|(?:not? later|(?<!no )(?<!not )earlier) than"
AFTER = r"nach|after|post|ab|seit|since|frühestens|nicht vor|not before|(?:not? earlier|(?<!no )(?<!not )later) than"
# Unlike "bis" and "seit", these leave out the decade or century that they name.
OUTSIDE = r"(?<!nicht )(?<!not )\b(?:vor|before|pre|prior|nach|after|post)\b"
OR_EARLIER = r"(?:or|and|oder|und|o\.) ?(?:earlier|before|früher|davor|vorher)|at the latest"
OR_LATER = r"(?:or|and|oder|und|o\.) ?(?:later|after|später|danach)|at the earliest|onwards?|(?:u\.? ?)?ff"
PRESENT = r"heute|present|today"
CONNECTOR = r"bis|to|until|till|through|and|or|und|oder|zum"

BCE = r"b\.? ?c\.?(?: ?e)?|v(?:or|\.)? ?chr\w*|v\.? ?u\.? ?z|v\.? ?d\.? ?z"
CE = r"a\.? ?d|c\.? ?e|n(?:ach|\.)? ?chr\w*|(?:n\.? ?)?u\.? ?z"
OTHER_ERA = r"a\.? ?h|b\.? ?p|h(?=\.?$|\.? ?[=/\d])|hijri|years?|jahren?|mm|cm|px|dpi"
NUMBERING = r"nr|no|inv|sign|box|bd|vol|pp?|seite|patent"
CORRECTION = r"i\. ?e|d\. ?[ih]|recte|richtig|vielmehr"
# What is done to a work after it was made.
REISSUE = r"(?:re)?printed|reprint|(?:re)?published|reissued|cast|restored|gedruckt|nachdruck|neudruck|neuauflage|abzug|restauriert"
SERIES = r"serie|series|reihe|teil|part|typ|type|ausgabe|ausg|version"
PERIOD = r"period|dynasty|era|kingdom|zeit|dynastie|periode"
