"""What a picture carries besides its pixels, and how much of that is kept."""
