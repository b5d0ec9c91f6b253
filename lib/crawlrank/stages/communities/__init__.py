"""The `communities` stage."""
