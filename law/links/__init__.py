"""The rules by which the network links words. Stored checkpoints' logits depend on them, so they never change.

A new rule needs a new `rules_version`. What a result says of statutes and cases comes from `law/authorities`.
"""
