"""One module per training method; `registry.METHODS` lists them."""
