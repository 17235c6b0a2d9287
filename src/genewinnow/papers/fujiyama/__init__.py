"""A genetic algorithm on bit strings, on the Fujiyama landscape or with tile assembly as its fitness."""
