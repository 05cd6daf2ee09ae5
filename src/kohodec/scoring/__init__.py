"""Measuring codecs against each other, for the benchmarks and for `kohodec compare`."""
