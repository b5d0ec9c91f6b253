"""Subjects: page vectors, given topics, discovered communities and their labels."""
