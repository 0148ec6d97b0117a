"""A file for each thing that the network predicts. `base.py` says what a head must do."""
