from tests.e2e.lab.scenario import load_scenarios
from tfrewrite.rules.registry import RULES


def test_every_rule_is_proved_on_real_terraform_in_the_quick_set():
    assert {rule for scenario in load_scenarios() if scenario.quick for rule in scenario.fixes} == set(RULES)
