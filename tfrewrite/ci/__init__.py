"""Which job may run which folder, in which image, with which variables. Knows no cloud."""
