"""LTI 1.3: launches from an LMS, its roster, and scores for its gradebook."""
