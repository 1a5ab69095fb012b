"""A file to a photo: upright, in known colours, at a working size."""
