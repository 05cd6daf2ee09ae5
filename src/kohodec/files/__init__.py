"""Reading and writing other formats. Each library is imported when a file first needs it."""
