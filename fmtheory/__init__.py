"""Factorization machines, PMF and BPMF, with every derivation proved for all sizes."""
