"""From records to a corpus: gathering, merging, filtering and ordering."""
