"""States and plans to test with. Terraform 1.15.5 wrote those in captured/, with helm 2.17.0 and 3.1.2."""

import json
from pathlib import Path

SECRET = "planted-s3cret"


def captured(name):
    return json.loads((Path(__file__).parent / "captured" / f"{name}.json").read_text())


class Upgrade:
    """A state of helm 2 and the first plan on helm 3, with the parts that are about `helm_release.full`."""

    def __init__(self):
        self.state, self.plan = captured("helm-2-state"), captured("first-plan")
        self.record = instances(self.state)["helm_release.full"]
        self.change, self.drift = (entry(self.plan[key])["change"] for key in ("resource_changes", "resource_drift"))
        self.after = self.change["after"]

    def installed(self, **attributes):
        """As if helm 2 had applied these, and the configuration still had them."""
        for values in (self.record["attributes"], self.drift["before"], self.drift["after"], self.change["before"]):
            values.update(attributes)
        return self.planned(**attributes)

    def planned(self, **attributes):
        self.after.update(attributes)
        for name in attributes:
            self.change["after_unknown"].pop(name, None)
            self.change["after_sensitive"].pop(name, None)
        return self

    def unknown(self, **masks):
        self.change["after_unknown"].update(masks)
        return self

    def write(self, folder):
        for name, document in (("old.tfstate", self.state), ("plan.json", self.plan)):
            (folder / name).write_text(json.dumps(document))
        return str(folder / "old.tfstate"), str(folder / "plan.json")


def entry(listed, address="helm_release.full"):
    return next(it for it in listed if it["address"] == address)


def setting(name, value, type=""):
    return {"name": name, "type": type, "value": value}


def instances(state):
    """Each record, by its address."""
    found = {}
    for resource in state["resources"]:
        for record in resource["instances"]:
            address = ".".join(filter(None, [resource.get("module"), resource["type"], resource["name"]]))
            key = f"[{json.dumps(record['index_key'])}]" if "index_key" in record else ""
            found[address + key + (" deposed" if "deposed" in record else "")] = record
    return found


def state_of(*addresses, lineage="harbour", records=None):
    """The text of a state with these instances. `records` gives some of them more fields."""
    resources = {}
    for address in addresses:
        block, _, key = address.removesuffix(" deposed").rpartition("[")
        block, key = (block, key[:-1]) if key.endswith("]") else (address.removesuffix(" deposed"), None)
        *module, type, name = block.split(".")
        provider = f'provider["registry.terraform.io/hashicorp/{type.partition("_")[0]}"]'
        resource = {"mode": "managed", "type": type, "name": name, "provider": provider, "instances": []}
        record = {"schema_version": 1, "attributes": {"id": address}, **(records or {}).get(address, {})}
        record |= {"index_key": json.loads(key)} if key else {}
        record |= {"deposed": "0a1b2c3d"} if address.endswith(" deposed") else {}
        resource |= {"module": ".".join(module)} if module else {}
        resources.setdefault(block, resource)["instances"].append(record)
    return json.dumps({"version": 4, "serial": 7, "lineage": lineage, "resources": list(resources.values())})
