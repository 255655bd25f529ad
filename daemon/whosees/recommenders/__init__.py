"""Turns an account's features and the estimators' predictions into suggestions and findings."""
