"""EDDIE 8 after Brookhouse, Otero and Kampouridis (2014). See docs/eddie.md."""
