"""What differs between the kinds of species."""
