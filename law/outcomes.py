"""How a case can end, and what a court can do with an earlier one."""

# For whoever moved this court, by substance. A checkpoint has a weight for each, by its place.
OUTCOMES = ("allowed", "partly_allowed", "dismissed", "disposed", "interim", "mixed", "other")
TREATMENTS = ("followed", "distinguished", "disapproved", "argued", "referred")
ADVERSE = ("distinguished", "disapproved")
DEALT_WITH = ("followed", *ADVERSE)
THIS_COURT = "this court"  # who overruled a case, if no other case did
