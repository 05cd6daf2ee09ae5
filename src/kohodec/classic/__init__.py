"""The classic neural codecs: a network learns one picture's blocks, and travels in its file."""
