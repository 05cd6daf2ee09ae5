"""The main lossy codec: neurons compete to predict and mend each block of a tile."""
