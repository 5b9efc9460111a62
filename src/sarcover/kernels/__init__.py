"""Arrays in, arrays out. Kernels are serial, release the GIL and import only NumPy and Numba."""
