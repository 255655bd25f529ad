"""The privacy profile: topics, rules, relationships and profile cards."""
