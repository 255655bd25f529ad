"""From text to the features and meanings that learners count."""
