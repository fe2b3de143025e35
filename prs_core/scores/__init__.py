"""From genotypes to a raw score, and from there to her place among women of her ancestry."""
