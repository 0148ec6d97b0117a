"""`gnnrr serve`: a store in a browser, on this machine alone. It needs no torch."""
