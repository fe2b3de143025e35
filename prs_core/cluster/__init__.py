"""Running chunks on Dask. Nothing here is imported unless a scheduler is named."""
