"""The code graph: entities, calls, dependencies, the panorama, and questions about them."""
