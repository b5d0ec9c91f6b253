"""The ranking models. Each weighs a plan's words by some statistics; its formula is in `lib/native/src/index`."""
