"""One title for each statute: its full name, its initials and its common short forms all lead to it."""

import re

CONSTITUTION = "Constitution of India"
CIVIL_PROCEDURE = "Code of Civil Procedure"
KINDS = "Act Code Rules Regulations Constitution Ordinance Sanhita Adhiniyam".split()

# Central statutes that judgments often name by initials alone. Other Acts' are learnt from the judgment.
_OTHER_NAMES = {
    "Indian Penal Code": "IPC; IP Code",
    "Code of Criminal Procedure": "CrPC; CrlPC; Criminal Procedure Code; Criminal PC; CrP Code",
    CIVIL_PROCEDURE: "CPC; Civil Procedure Code; Civil PC",
    CONSTITUTION: "Constitution",
    "Bharatiya Nyaya Sanhita": "BNS; Bhartiya Nyaya Sanhita; Bhartiya Nyay Sanhita",
    "Bharatiya Nagarik Suraksha Sanhita": "BNSS; Bhartiya Nagrik Suraksha Sanhita; Bharatiya Nagrik Suraksha Sanhita",
    "Bharatiya Sakshya Adhiniyam": "BSA",
    "Administrative Tribunals Act": "AT Act",
    "Arbitration and Conciliation Act": "A&C Act",
    "Central Goods and Services Tax Act": "CGST Act",
    "Conservation of Foreign Exchange and Prevention of Smuggling Activities Act": "COFEPOSA",
    "Consumer Protection Act": "CP Act",
    "Dowry Prohibition Act": "DP Act",
    "Employees' State Insurance Act": "ESI Act",
    "Foreign Exchange Management Act": "FEMA",
    "Foreign Exchange Regulation Act": "FERA",
    "Hindu Marriage Act": "HMA; HM Act",
    "Income-tax Act": "",
    "Indian Contract Act": "",
    "Indian Evidence Act": "IEA",
    "Industrial Disputes Act": "ID Act",
    "Insolvency and Bankruptcy Code": "IBC; I&B Code",
    "Integrated Goods and Services Tax Act": "IGST Act",
    "Juvenile Justice (Care and Protection of Children) Act": "JJ Act; Juvenile Justice Act",
    "Land Acquisition Act": "LA Act",
    "Maharashtra Control of Organised Crime Act": "MCOCA; MCOC Act",
    "Micro, Small and Medium Enterprises Development Act": "MSMED Act",
    "Mines and Minerals (Development and Regulation) Act": "MMDR Act",
    "Motor Vehicles Act": "MV Act",
    "Narcotic Drugs and Psychotropic Substances Act": "NDPS",
    "National Green Tribunal Act": "NGT Act",
    "National Investigation Agency Act": "NIA Act",
    "Negotiable Instruments Act": "NI Act",
    "Prevention of Corruption Act": "PC Act",
    "Prevention of Money Laundering Act": "PMLA; PML Act",
    "Protection of Children from Sexual Offences Act": "POCSO",
    "Protection of Women from Domestic Violence Act": "DV Act; PWDV Act; Domestic Violence Act",
    "Real Estate (Regulation and Development) Act": "RERA Act",
    "Representation of the People Act": "RP Act",
    "Right to Information Act": "RTI Act",
    "Scheduled Castes and Scheduled Tribes (Prevention of Atrocities) Act": (
        "SC/ST Act; SC/ST (POA) Act; SC/ST (Prevention of Atrocities) Act"
    ),
    "Securities and Exchange Board of India Act": "SEBI Act",
    "Securitisation and Reconstruction of Financial Assets and Enforcement of Security Interest Act": "SARFAESI",
    "Terrorist and Disruptive Activities (Prevention) Act": "TADA",
    "Transfer of Property Act": "TP Act",
    "Unlawful Activities (Prevention) Act": "UAPA; UAP Act",
}
# Those that stand without "Act", as in "Section 302 IPC".
INITIALS = [name for others in _OTHER_NAMES.values() for name in others.split("; ") if re.fullmatch(r"\w+[A-Z]", name)]

_SMALL_WORDS = frozenset("the indian of and said from for to on in aforesaid".split())
_YEAR = re.compile(r"\b(?:18|19|20)\d\d\b")
_ACT_NUMBER = re.compile(r"\(?(?:(?:Central )?Act )?(?:No\. ?)?\b[\dIVXLC]{1,7} of (?=\d{4})")


def name_words(name: str) -> list[str]:
    """In lower case, without small words, and in the singular."""
    words = re.findall(r"[a-z]+", _ACT_NUMBER.sub(" ", name).lower().replace("'s", "").replace("iz", "is"))
    return [word.removesuffix("s") if len(word) > 4 else word for word in words if word not in _SMALL_WORDS]


def signature(name: str) -> str:
    """The same for every spelling of one name."""
    return "".join(name_words(name))


def year_of(name: str) -> str:
    return match[0] if (match := _YEAR.search(name)) else ""


def plain_title(name: str) -> str:
    """Without its year or number."""
    return _YEAR.split(_ACT_NUMBER.sub("", name))[0].strip(" ,.(-").removesuffix(" of") or name


KNOWN = {signature(name): title for title, others in _OTHER_NAMES.items() for name in [title, *others.split("; ")]}
KNOWN |= {signature(f"{name} Act"): KNOWN[signature(name)] for name in INITIALS}
del KNOWN[""]
GENERIC = {signature(kind): kind for kind in KINDS if kind != "Constitution"} | {"regulation": "Regulations"}


def kind_of(title: str) -> str:
    """What "the Act", "the Code" or "the Rules" would have to say to mean it."""
    return next((GENERIC[word] for word in reversed(name_words(title)) if word in GENERIC), title.split()[0])
