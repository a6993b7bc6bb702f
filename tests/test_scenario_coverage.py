from tests.e2e.lab.scenario import load_scenarios
from tfrewrite.rules.registry import RULES

# Its fix needs alekc/kubectl 2.4, and conda-forge stops at 2.1.3.
NOT_IN_THE_LAB = {"first-apply"}
# They need the module's source, and have tests/e2e/test_eks_upgrade.py.
NOT_IN_THE_LAB |= {"eks-inputs", "eks-upgrade"}
# It needs a state, and has a quick test in tests/e2e/test_kubernetes_upgrade.py.
NOT_IN_THE_LAB |= {"kubernetes-upgrade"}


def test_every_rule_is_proved_on_real_terraform_in_the_quick_set():
    proved = {rule for scenario in load_scenarios() if scenario.quick for rule in scenario.fixes}
    assert proved == RULES.keys() - NOT_IN_THE_LAB
