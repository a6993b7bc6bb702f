import pytest

from tfrewrite.terraform.addresses import Address


@pytest.mark.parametrize(
    "text",
    [
        "aws_vpc.main",
        "data.aws_vpc.main[0]",
        'module.app["a.b"].module.db[2].aws_db_instance.this["say \\"hi\\""]',
        "module.app",
        'module.app[0].module.db["0"]',
        "module.data.data.module_x.module",
    ],
)
def test_an_address_prints_as_it_was_read(text):
    assert str(Address.parse(text)) == text


def test_its_parts():
    address = Address.parse('module.app["eu"].data.aws_vpc.main[0]')
    assert address == Address("data", "aws_vpc", "main", 0, (Address("module", name="app", key="eu"),))
    assert str(address.without_keys()) == "module.app.data.aws_vpc.main"


@pytest.mark.parametrize("text", ["", "aws_vpc", "module.app.", "aws_vpc.main.id", "aws_vpc.main[x]"])
def test_other_text_is_refused(text):
    with pytest.raises(ValueError, match="expected the address"):
        Address.parse(text)


def test_a_variable_is_spelt_as_an_expression_spells_it():
    assert str(Address.of("variable", "region")) == "var.region"
