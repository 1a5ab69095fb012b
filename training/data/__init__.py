"""Reading the training sets, and varying them."""
