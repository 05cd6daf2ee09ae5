"""The encoder's choices. Nothing here is part of the format, so all of it may improve freely."""
