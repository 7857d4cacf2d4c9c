"""Setting the bench up for a campaign's cell, and recording it."""

from datetime import date

from msgspec.structs import replace

from benchgui.domain import Description, InputError
from benchgui.instruments import TorqueSettings, VirtualSettings
from benchgui.project import Project
from benchgui.workflows.acquisition import Acquisition, Take, TakePlan
from benchgui.workflows.campaign.board import CAMPAIGN_KEY, REPEAT_KEY, Board
from benchgui.workflows.campaign.grid import Campaign, Cell
from benchgui.workflows.campaign.judging import REPLACES_KEY, SECONDS_KEY

_SETTLE_S = 1.5


def record_cell(
    acquisition: Acquisition, project: Project, board: Board, cell: Cell, common: Description
) -> Take:
    """Start the cell's take, named and labelled; `common` gives operator, group and the like.

    The virtual bench is put into the cell's condition first. So is the torque output if the profile states
    `rated_torque_v`, but only the user ever arms it.
    """
    if acquisition.take and not acquisition.take.finished:
        raise InputError("a take is still running; stop it first")
    if not acquisition.calibration.has_current:
        raise InputError("no channel is a current; give the probes their roles before starting a campaign")
    settle_s = _set_up(acquisition, board.campaign, cell)
    description = replace(
        common,
        name=cell.name,
        label=cell.condition.label,
        load_percent=cell.load_percent,
        group=common.group or date.today().isoformat(),
    )
    plan = TakePlan(seconds=board.campaign.seconds, settle_s=settle_s)
    tags = {CAMPAIGN_KEY: board.campaign.name, REPEAT_KEY: str(cell.repeat), SECONDS_KEY: str(plan.seconds)}
    if earlier := board.takes[cell]:
        tags[REPLACES_KEY] = earlier.uid
    return acquisition.start_take(project, plan, description, tags)


def _set_up(acquisition: Acquisition, campaign: Campaign, cell: Cell) -> float:
    """Returns how long the motor needs to settle."""
    before = profile = acquisition.profile
    if isinstance(profile.source, VirtualSettings):
        profile = replace(profile, source=_virtual_for(profile.source, campaign, cell))
    elif profile.torque.rated_torque_v is not None:
        # After an error has disarmed it, one more key press must not record an idle motor as loaded.
        if not acquisition.torque.status.armed:
            raise InputError("arm the torque output, or clear its rated torque voltage to set loads by hand")
        profile = replace(profile, torque=_torque_for(profile.torque, cell))
    acquisition.adjust(profile)
    return 0.0 if profile == before else _SETTLE_S


def _virtual_for(source: VirtualSettings, campaign: Campaign, cell: Cell) -> VirtualSettings:
    faults = cell.condition.known_faults
    if faults is None:
        faults = source.faults
        if other := next((each for each in campaign.conditions if each.known_faults == faults), None):
            raise InputError(
                f"the virtual motor is still set as {other.label}; set its faults for {cell.condition.label}"
            )
    return replace(source, load_percent=cell.load_percent, faults=faults, direct_start_s=None)


def _torque_for(torque: TorqueSettings, cell: Cell) -> TorqueSettings:
    volts_a_percent = (torque.rated_torque_v or 0.0) / 100
    faults = cell.condition.known_faults
    return replace(
        torque,
        offset_v=cell.load_percent * volts_a_percent,
        amplitude_v=faults.oscillation_percent * abs(volts_a_percent) if faults else 0.0,
        frequency_hz=faults.oscillation_hz if faults else torque.frequency_hz,
    )


def instruction(board: Board, cell: Cell, acquisition: Acquisition) -> str:
    """What the operator must do by hand before this take; empty if nothing."""
    if isinstance(acquisition.profile.source, VirtualSettings):
        unknown = f"Set the virtual motor's faults for {cell.condition.label}, with Faults… above."
        return "" if cell.condition.known_faults else unknown
    steps = []
    armed = acquisition.torque.status.armed
    if cell.condition.mounted != board.mounted:
        if board.mounted and armed:
            steps.append("Disarm the torque output.")
            armed = False
        steps.append(f"Mount: {cell.condition.mounted}.")
    if acquisition.profile.torque.rated_torque_v is None:
        faults = cell.condition.known_faults
        swing = ""
        if faults and faults.oscillation_percent:
            swing = f", oscillating by {faults.oscillation_percent:g} % at {faults.oscillation_hz:g} Hz"
        steps.append(f"Set the load to {cell.load_percent:g} %{swing}.")
    elif not armed:
        steps.append("Arm the torque output.")
    return " ".join(steps)
