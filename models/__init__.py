"""The models that ship with lightforensics; README.md beside this file is their card."""
