"""Making models: from faces, from spectra, and from a lab's authentic photos."""
