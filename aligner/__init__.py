"""The mathematics of alignment: arrays in, arrays out, and no I/O."""
