"""Bots that leave their run."""
