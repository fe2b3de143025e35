"""From a genotype file, as it comes, to counts of the alleles that a score wants."""
