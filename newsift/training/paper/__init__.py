"""Reproduces Jo et al. (2020): its sentence encoder, its baselines and its tables."""
