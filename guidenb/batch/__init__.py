"""Work on many pages: going on after bad ones, writing tables, and running on Dask."""
