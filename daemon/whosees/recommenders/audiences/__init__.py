"""Audience suggestions. `pipeline` runs six stages, each of which imports only earlier ones.

1. `features`: the account's history, and the evidence about one photo.
2. `estimate`: the audience that the requested method predicts.
3. `rules`: the user's topic rules, which override the estimate.
4. `invariants`: limits that only remove viewers.
5. `narrowing`: the nearest subset that the site can express.
6. `explanation`: reasons, warnings and the subject ranking.
"""
