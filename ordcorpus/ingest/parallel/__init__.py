"""Reading files in worker processes or on a Dask cluster."""
