"""One picture from its file to its result, and what explains that result."""
