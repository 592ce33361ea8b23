"""Only for opening the pickles of release 0.1. The store is in `guidenb.clips`."""
