"""`python -m lightforensics`."""

from lightforensics.cli import main

if __name__ == "__main__":
    main()
