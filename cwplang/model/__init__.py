"""What a model is once its text is gone: plain, exact and immutable data."""
