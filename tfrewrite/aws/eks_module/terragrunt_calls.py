"""A Terragrunt unit whose `terraform.source` is the module itself, so that its `inputs` are the call's arguments."""

from functools import cached_property

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module.calls import RELEASE_IN_SOURCE, Call, Origin, calls_in, origin_of
from tfrewrite.aws.eks_module.input_values import Possible
from tfrewrite.aws.eks_module.interfaces import interfaces
from tfrewrite.aws.eks_module.operands import Operand
from tfrewrite.aws.eks_module.outcome import Outcome
from tfrewrite.aws.eks_module.version_21 import NEW, OLD
from tfrewrite.hcl import nodes
from tfrewrite.lint.reasons import SET_ELSEWHERE, UNFOLLOWABLE
from tfrewrite.terraform import wrappers
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.state.deployed import Deployed, deployed_by_units

_NEVER_MATTER = ("tags", "vpc_id", "subnet_ids", "control_plane_subnet_ids")
"""Inputs that other files may set: no step reads or writes them."""


class TerragruntCall(Call):
    """`block` is the `terraform` block, and the `inputs` that are converted are those of its file."""

    is_unit = True

    def __init__(self, block: Section, origin: Origin) -> None:
        super().__init__(block, origin)
        self._file = block.whole.source

    @cached_property
    def arguments(self) -> Operand:
        inputs = self._inputs_of(self._file) or self.block.whole
        return Operand(Possible.of(inputs), inputs.text, inputs, follows_locals=False)

    @cached_property
    def names(self) -> list[str]:
        return self.arguments.possible.keys

    def refused_by(self, major: int) -> list[str]:
        """Terraform ignores an input that the module does not have, so only version 20's names tell anything."""
        old = interfaces(OLD).get(self.submodule)
        return [name for name in super().refused_by(major) if old and name in old.inputs]

    def place(self, name: str) -> Expression:
        return self.arguments.attribute(name).place

    def deployed(self) -> Deployed:
        return deployed_by_units(self.module.workspace, self._file)

    def is_read_beside(self, name: str) -> bool:
        """Whether a file that the unit adds to the module has a use for an input."""
        return any(it.mentions(f"var.{name}") or it.mentions(f'variable "{name}"') for it in self.module.sources)

    def check_inputs(self, outcome: Outcome) -> None:
        """Only one literal `inputs` is converted, so the files that are merged with it must not matter."""
        own = self.arguments
        old, new = (interfaces(major)[self.submodule].inputs.keys() for major in (OLD, NEW))
        if not isinstance(own.place.node, nodes.Object) or not own.literal_object:
            outcome.risk(UNFOLLOWABLE, "", "this file has no `inputs` with literal keys", own.place)
        for name in (it for it in self.names if it not in new and it in old and self.is_read_beside(it)):
            outcome.risk(reasons.NO_EQUIVALENT, "", f"another file of the unit reads `{name}`", self.place(name))
        together = wrappers.run_with_file(self.module.workspace, self._file)
        files = [file for file in together.files if file.path != self._file.path]
        for inputs in (own.place, *filter(None, map(self._inputs_of, files))):
            possible = Possible.of(inputs)
            for name in (it for it in possible.keys if it in new - old):
                outcome.risk(reasons.NEW_EFFECT, "", f"the input `{name}` starts to count", inputs)
            if inputs is own.place:
                continue
            if possible.unread:
                outcome.risk(reasons.UNREAD_INPUT, "", "the keys of these `inputs` cannot be read", inputs)
            for name in (it for it in possible.keys if it in old and it not in _NEVER_MATTER):
                outcome.risk(SET_ELSEWHERE, "", f"`{name}` is set in another file than the source", inputs)
        if wrappers.has_variable_files(self.module):
            outcome.risk(reasons.UNREAD_INPUT, "", "a unit also sets variables in another way", self.block.whole)
        if not together.is_fully_read:
            outcome.risk(reasons.UNREAD_INPUT, "", "a unit includes a file that cannot be read", self.block.whole)

    def _inputs_of(self, file: Source) -> Expression | None:
        return wrappers.inputs_in(file, self.module)


def all_calls(view: Module) -> list[Call]:
    call = view.remember(_unit_call, lambda: _unit_call(view))
    return [*calls_in(view), call] if call else calls_in(view)


def _unit_call(view: Module) -> TerragruntCall | None:
    """Its files are read from the draft, since a unit is known only as it was on disk."""
    on_disk = wrappers.source_file(view)
    origin = origin_of(view.remote_source or "")
    if on_disk is None or origin is None:
        return None
    file = view.workspace.source(on_disk.path, on_disk.name)
    block = Section.of(Expression(file.blocks("terraform")[0], file, view))
    written = RELEASE_IN_SOURCE.search(block.whole.text)
    return TerragruntCall(block, origin._replace(release=written[1]) if written else origin)
