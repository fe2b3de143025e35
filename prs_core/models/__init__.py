"""The risk models, one module each, behind the protocol of `base`. `registry` lists them."""
