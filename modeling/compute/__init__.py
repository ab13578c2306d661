"""Vector kernels, threads and Dask: where the arithmetic runs."""
