"""Work on many files: finding them, running on threads or a cluster, and losing none."""
