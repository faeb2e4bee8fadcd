"""The interactive shell: say something, and see what it does to the model."""
