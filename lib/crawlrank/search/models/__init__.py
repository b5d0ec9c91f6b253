"""The ranking models. Each turns a plan and some statistics into parts of scores."""
