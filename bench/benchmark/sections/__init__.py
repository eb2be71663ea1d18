"""One module for each section of the benchmark's output."""
