"""The fields that a tool keeps, and what the model gets from them."""
