"""The suites of compare_pytorch.py. Each module's C functions are in the C++ file of its name."""
