"""Each court's one usual name, however a file prints it."""

import re

SUPREME_COURT = "Supreme Court of India"

# A High Court: other words by which a heading names it, and its codes in a neutral citation.
_HIGH_COURTS = {
    "Gauhati": ("guwahati|assam", "GAU|GAHC"),
    "Allahabad": ("lucknow|uttar pradesh", "AHC"),
    "Andhra Pradesh": ("amaravath?i", "APHC"),
    "Telangana": ("", "TSHC"),
    "Bombay": ("mumbai|nagpur|aurangabad|goa|kolhapur", "BHC"),
    "Calcutta": ("kolkata|jalpaiguri|port blair", "CHC"),
    "Chhattisgarh": ("chh?att?isgarh|bilaspur", "CGHC"),
    "Delhi": ("", "DHC"),
    "Gujarat": ("ahmedabad", "GUJHC"),
    "Himachal Pradesh": ("h p|shimla", "HHC"),
    "Jammu and Kashmir and Ladakh": ("jammu|srinagar|j and k", "JKLHC"),
    "Jharkhand": ("ranchi", "JHHC"),
    "Karnataka": ("bangalore|bengaluru|dharwad|kalaburagi", "KHC"),
    "Kerala": ("ernakulam", "KER"),
    "Madhya Pradesh": ("m p|jabalpur|indore|gwalior", "MPHC"),
    "Madras": ("madurai|chennai", "MHC"),
    "Manipur": ("imphal", "MNHC"),
    "Meghalaya": ("shillong", "MLHC"),
    "Orissa": ("odisha|cuttack", "OHC"),
    "Patna": ("", "PHC"),
    "Punjab and Haryana": ("punjab haryana|chandigarh", "PHHC"),
    "Rajasthan": ("jodhpur|jaipur", "RJ"),
    "Sikkim": ("gangtok", "SHC"),
    "Tripura": ("agartala", "THC"),
    "Uttarakhand": ("uttaranchal|nainital", "UHC"),
}
# Any other forum, by its usual initials. A heading must have these words, in this order.
OTHERS = {
    "SC": SUPREME_COURT,
    "ITAT": "Income Tax Appellate Tribunal",
    "CESTAT": "Customs, Excise and Service Tax Appellate Tribunal",
    "NCLAT": "National Company Law Appellate Tribunal",
    "NCLT": "National Company Law Tribunal",
    "NGT": "National Green Tribunal",
    "SAT": "Securities Appellate Tribunal",
    "TDSAT": "Telecom Disputes Settlement and Appellate Tribunal",
    "APTEL": "Appellate Tribunal for Electricity",
    "CAT": "Central Administrative Tribunal",
    "AFT": "Armed Forces Tribunal",
    "DRAT": "Debts Recovery Appellate Tribunal",
    "DRT": "Debts Recovery Tribunal",
    "MACT": "Motor Accident Claims Tribunal",
    "CCI": "Competition Commission of India",
    "CIC": "Central Information Commission",
    "NCDRC": "National Consumer Disputes Redressal Commission",
    "SCDRC": "State Consumer Disputes Redressal Commission",
    "DCDRC": "District Consumer Disputes Redressal Commission",
}
STATES = (
    "Andhra Pradesh|Arunachal Pradesh|Assam|Bihar|Chandigarh|Chhattisgarh|Delhi|Goa|Gujarat|Haryana|Himachal Pradesh"
    "|Jammu and Kashmir|Jharkhand|Karnataka|Kerala|Madhya Pradesh|Maharashtra|Manipur|Meghalaya|Mizoram|Nagaland|Odisha"
    "|Puducherry|Punjab|Rajasthan|Sikkim|Tamil Nadu|Telangana|Tripura|Uttar Pradesh|Uttarakhand|West Bengal"
).split("|")
_STATE_INITIALS = {"a p": "Andhra Pradesh", "h p": "Himachal Pradesh", "m p": "Madhya Pradesh", "u p": "Uttar Pradesh"}
_HIGH_COURT_OF = re.compile(
    r"high court (?:of judicature )?(?:of|at|for) (?:the state of )?(?P<place>.+?)(?: (?:at|bench|division) .*)?$"
    r"|^(?!(?:in |before )?(?:the )?high court)(?:in |before )?(?:the )?(?P<first>.+?) high court"
)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[a-z]+", name.lower().replace("&", " and ")))


def _letters(name: str) -> str:
    """Without the spaces, plurals and small words that headings differ in."""
    return re.sub(r"\b(?:and|of|for|india)\b|s| ", "", _words(name).replace("forum", "commission"))


def _high_court(words: str) -> str | None:
    """The first place that it names tells, so "of Bombay at Goa" and "for Rajasthan, bench at Jaipur" are clear."""
    found = []
    for name, (others, _) in _HIGH_COURTS.items():
        if place := re.search(rf"\b(?:{'|'.join(filter(None, [name.lower(), others]))})\b", words):
            found.append((place.start(), name))
    printed = _HIGH_COURT_OF.search(words)
    own = printed and (printed["place"] or printed["first"])
    if found and not (own and printed and min(found)[0] >= printed.end(printed.lastgroup or 0)):
        return f"{min(found)[1]} High Court"
    return f"{own.title().replace(' And ', ' and ')} High Court" if own else None


def _cited_as(citation: str) -> str | None:
    code = re.search(r"[A-Z]+", citation)
    if code and code[0] == "INSC":
        return SUPREME_COURT
    named = (name for name, (_, codes) in _HIGH_COURTS.items() if code and code[0] in codes.split("|"))
    return next((f"{name} High Court" for name in named), None)


def forum_of(court: str | None, citation: str | None = None) -> str | None:
    """Go by the printed name, or else by the neutral citation. A district's court has no usual name."""
    words = _words(court or "")
    if "high court" in words:
        return _high_court(words) or _cited_as(citation or "")
    forum = next((name for name in OTHERS.values() if _letters(name) in _letters(words)), None)
    if forum == OTHERS["SCDRC"] or words.startswith("state commission"):
        states = {name.lower(): name for name in STATES} | _STATE_INITIALS
        state = next((name for printed, name in states.items() if f" {printed} " in f" {words} "), None)
        return f"{state} {OTHERS['SCDRC']}" if state else OTHERS["SCDRC"]
    return forum or (None if court else _cited_as(citation or ""))
