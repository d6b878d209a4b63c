"""Programs that run in a peer's own environment. They import nothing else of the project."""
