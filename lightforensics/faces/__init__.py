"""A photo to faces: detection, landmarks, the fitted head and its sampled skin."""
