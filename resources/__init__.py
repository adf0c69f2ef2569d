"""The store and the analyst as Dagster resources, and the state of a bootstrap that they hand to the assets."""
