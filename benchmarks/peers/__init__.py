"""ordcorpus, CWB, Manatee and conc side by side, on the same tokens in one run."""
