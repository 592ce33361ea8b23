"""Why a model answered as it did, and how a site has changed since."""
