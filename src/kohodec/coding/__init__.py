"""Between pictures and tiles: kinds of data, targets, the choice of coder, seams and regions."""
