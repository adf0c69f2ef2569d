"""Things that are used together come up together: usage, the matrix, and recall."""
