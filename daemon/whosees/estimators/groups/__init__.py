"""Predicts a friend's groups by stacking: base estimators per account, and a pretrained scorer.

docs/groups.md describes the method. Array shapes use n friends in the graph, Q friends in a batch,
F profile features, G groups and S anchor slots. Column 0 of a (..., 1 + G) array is "no group".
Unless a comment says otherwise, a hyperparameter was set by hand during development on the social circles
data, and no search is recorded. Changing one that affects a meta-feature requires retraining the scorer.
"""
