"""Jobs over all users or items, run in batches on local threads or on a Dask cluster."""
