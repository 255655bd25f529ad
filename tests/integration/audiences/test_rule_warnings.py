from tests.support.account_builder import AccountBuilder


def test_rule_warning_names_what_the_account_lacks(builder, service):
    builder.set_topics(alcohol={"rules": {"view": "Pub quiz, Colleagues at sea"}})
    assert (
        "Your rule for alcohol names “Pub quiz” and “Colleagues at sea”, which this account does not have."
        in builder.suggest_audience("beer")["warnings"]
    )
    AccountBuilder(service, "other.example/ada")
    builder.set_topics(alcohol={"rules": {"view": "School Network"}})
    assert "“School Network”" in str(builder.suggest_audience("beer")["warnings"])
