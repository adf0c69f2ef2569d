"""What lies over the matrix: advice from past errors, the weights of the soul plane, and drift."""
