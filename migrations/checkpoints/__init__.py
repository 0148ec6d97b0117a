"""A frozen copy of what checkpoints of versions 1 and 2 need. Their weights index these lists by position."""
