"""The statutes and the cases that a judgment cites, each under one key however it is written."""
