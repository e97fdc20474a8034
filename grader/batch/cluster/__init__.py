"""Grading on a Dask cluster. Dask schedules; the calling machine alone writes the gradebook.

caller.py  --Dask-->  machine.py  --pipe-->  judge.py  --wire-->  a confined worker
"""
