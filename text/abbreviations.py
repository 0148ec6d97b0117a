"""Word lists for splitting Indian legal English, in lower case and without the last full stop."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These lead into a name or a number, so they do not end a sentence.
LEADING = _words("""
    mr mrs ms messrs m/s dr prof sri shri sh sm smt kum km mst mosst mt mohd md pt st ld hon honble hon'ble
    dy spl prl pr chh capt col lt maj gen brig insp supdt const v vs v/s viz i.e e.g cf u/s u/ss u/sec u/r u/o u/art r/w
    s/o d/o w/o r/o c/o w.e.f w.r.t dt dtd rs re no nos no(s sl sy ss sec secs art arts cl cls sub-s sub-sec sub-cl r rr
    ex exs exh exhs exb ext exts exbt ann annx para paras pp pg vol ch chap sch crl cri cr misc mis civ supp suppl supl
    approx qr regd sr jr addl asst astt asstt jt kr kmr pd prop sau thiru tmt selvi fr revd thr tr
""")

# These may end a sentence, and do when the next word is one that opens sentences.
AMBIGUOUS = _words("""
    ltd pvt co corpn corp inc bros ors anr etc govt dept deptt distt dist secy commr commrs assn mfg engg ind adv advs
    jj cj ed edn ibid id op cit al app appl petn pet resp rev ref reg regn ord notfn proc evi cas rep ca ker mad bom cal
    del guj raj pat kar kant ori punj nag lah hyd mys jan feb mar apr jun jul aug sep sept oct nov dec hrs kg kgs gm gms
    sq ft mtr mtrs cm mm ml acs tq vill ps pw pws dw dws cw mo mos hc pc lj ll
    divn div ad mktg coop co-op dn jn stn rly mpl exec retd teh tal tk opp lrs constn
""")

OPENERS = _words("""
    a according accordingly admittedly after again all also although an and another any apart as at because before
    being both but by consequently considering despite during each even finally for from further furthermore having
    he hence her here his however i if in indeed it its later learned let moreover nevertheless no none nor not now on
    once one only our per she similarly since so some subsequently such that the their then there thereafter therefore
    thereupon these they this those though thus to under unless upon we what when where whether while with yet
""")

# A line that ends in one of these goes on in the next, whatever that looks like.
CONNECTIVES = _words("""
    a an and article articles as at between by clause dated for from in is item of on or order page para paragraph
    paragraphs rule rules section sections sub-section than that the to under was were with
""")
