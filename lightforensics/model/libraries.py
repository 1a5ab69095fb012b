"""The libraries whose versions affect a ratio. OpenCV 4.10 and 5.1 differ by up to 0.2 in log10."""

from importlib import import_module

_MODULES = {"dlib": "dlib", "numpy": "numpy", "opencv": "cv2", "pillow": "PIL", "simplejpeg": "simplejpeg"}


def library_versions() -> dict[str, str]:
    """As the modules give them, since dlib and OpenCV are each published under several names."""
    return {name: import_module(module).__version__ for name, module in _MODULES.items()}
