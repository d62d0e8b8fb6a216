"""A data folder of each stored format."""
