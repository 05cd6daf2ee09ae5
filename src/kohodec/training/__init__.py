"""Training a network on a user's own pictures, and finding out whether that paid."""
