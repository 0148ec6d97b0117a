"""What `compare.py` and `accuracy.py` share: a queue of training runs, their report, and the bootstrap."""
