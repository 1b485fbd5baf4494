"""Reasons for a visit, status, habits and social needs: chapter 21."""
