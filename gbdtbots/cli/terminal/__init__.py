"""Boards, tables and progress as text."""
