"""What is refused, so that one file can't take the machine. docs/batches.md repeats these."""

MAX_PIXELS = 250_000_000  # above the 200 MP of today's phones
MAX_DECODED_BYTES = 1_000_000_000  # formats that can't be decoded at reduced size must fit in this
MAX_FILE_BYTES = 500_000_000
MAX_FACES = 300
MAX_SECONDS = 120.0  # for one photo in a batch, by default
MAX_MODEL_BYTES = 64_000_000  # unpacked; the shipped model is under a tenth of this
MAX_TABLE_BYTES = 100_000_000  # a CSV file of labels or spectra
