"""The model's parts. `modeling_gnnrr` joins them."""
