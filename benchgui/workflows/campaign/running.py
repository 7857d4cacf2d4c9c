"""Setting the bench up for a campaign's cell, and recording it."""

from contextlib import suppress
from datetime import date

from msgspec.structs import replace

from benchgui.domain import Description, InputError
from benchgui.domain.encoding import to_json
from benchgui.instruments import TorqueSettings, VirtualSettings
from benchgui.project import Project
from benchgui.simulation import Schedule, Supply
from benchgui.workflows.acquisition import Acquisition, Take, TakePlan
from benchgui.workflows.campaign.board import CAMPAIGN_KEY, FAULTS_KEY, REPEAT_KEY, SPEED_KEY, Board
from benchgui.workflows.campaign.grid import Campaign, Cell
from benchgui.workflows.campaign.judging import REPLACES_KEY, SECONDS_KEY
from benchgui.workflows.profiles import Profile

_SETTLE_S = 1.5


def record_cell(
    acquisition: Acquisition, project: Project, board: Board, cell: Cell, common: Description
) -> Take:
    """Set the bench up for the cell, and start its take after a fixed settling time."""
    if acquisition.take and not acquisition.take.finished:
        raise InputError("a take is still running; stop it first")
    changed = set_up_cell(acquisition, board.campaign, cell)
    return start_cell_take(acquisition, project, board, cell, common, _SETTLE_S * changed)


def start_cell_take(
    acquisition: Acquisition,
    project: Project,
    board: Board,
    cell: Cell,
    common: Description,
    settle_s: float = 0.0,
) -> Take:
    """The take is named and labelled for the cell; `common` gives operator, group and the like."""
    description = replace(
        common,
        name=cell.name,
        label=cell.condition.label,
        load_percent=cell.load_percent,
        group=common.group or date.today().isoformat(),
    )
    plan = TakePlan(seconds=board.campaign.seconds, settle_s=settle_s)
    tags = {CAMPAIGN_KEY: board.campaign.name, REPEAT_KEY: str(cell.repeat), SECONDS_KEY: str(plan.seconds)}
    if cell.speed_text:
        tags[SPEED_KEY] = cell.speed_text
    if (faults := cell.condition.known_faults) is not None:
        tags[FAULTS_KEY] = to_json(faults).decode()
    if earlier := board.takes[cell]:
        tags[REPLACES_KEY] = earlier.uid
    return acquisition.start_take(project, plan, description, tags)


def set_up_cell(acquisition: Acquisition, campaign: Campaign, cell: Cell) -> bool:
    """Put the virtual bench into the cell's condition, or set the torque output for it if the profile
    states `rated_torque_v`. Only the user ever arms it. Returns whether anything changed.
    """
    if not acquisition.calibration.has_current:
        raise InputError("no channel is a current; give the probes their roles before starting a campaign")
    before = profile = acquisition.profile
    if profile.simulation:
        profile = replace(profile, source=_virtual_for(profile.simulation, campaign, cell))
    elif profile.torque.rated_torque_v is not None:
        # An error may have disarmed the output. Do not record an unloaded motor as loaded.
        if not acquisition.torque.status.armed:
            raise InputError("arm the torque output, or clear its rated torque voltage to set loads by hand")
        profile = replace(profile, torque=torque_for(profile.torque, cell))
    acquisition.adjust(profile)
    return profile != before


def _virtual_for(source: VirtualSettings, campaign: Campaign, cell: Cell) -> VirtualSettings:
    faults = cell.condition.known_faults
    if faults is None:
        faults = source.faults
        if other := next((each for each in campaign.conditions if each.known_faults == faults), None):
            raise InputError(
                f"the virtual motor is still set as {other.label}; set its faults for {cell.condition.label}"
            )
    if cell.speed_hz is not None:
        is_drive = source.supply.switching_hz is not None
        supply = (
            replace(source.supply, frequency_hz=cell.speed_hz) if is_drive else Supply.inverter(cell.speed_hz)
        )
        source = replace(source, supply=supply)
    steady = replace(source, load_profile=Schedule(), supply=replace(source.supply, speed_profile=Schedule()))
    return replace(
        steady, load_percent=cell.load_percent, faults=faults, direct_start_s=None, locked_rotor=False
    )


def torque_for(torque: TorqueSettings, cell: Cell) -> TorqueSettings:
    """Return the torque reference for the cell's load and oscillation. Raise if it exceeds the limits."""
    volts_a_percent = (torque.rated_torque_v or 0.0) / 100
    faults = cell.condition.known_faults
    return replace(
        torque,
        offset_v=cell.load_percent * volts_a_percent,
        amplitude_v=faults.oscillation_percent * abs(volts_a_percent) if faults else 0.0,
        frequency_hz=faults.oscillation_hz if faults else torque.frequency_hz,
    )


def torque_or_zero(torque: TorqueSettings, cell: Cell) -> TorqueSettings:
    """Return the cell's torque reference, or 0 V if that would be beyond the limits."""
    settings = replace(torque, offset_v=0.0, amplitude_v=0.0)
    with suppress(InputError):
        settings = torque_for(torque, cell)
    return settings


def rotor_to_mount(board: Board, cell: Cell, profile: Profile) -> str:
    """Return the cell's rotor, unless the latest take used it too or the bench is virtual."""
    return "" if profile.simulation or cell.condition.mounted == board.mounted else cell.condition.mounted


def instruction(board: Board, cell: Cell, acquisition: Acquisition) -> str:
    """What the operator must do by hand before this take; empty if nothing."""
    profile = acquisition.profile
    if profile.simulation:
        unknown = f"Set the virtual motor's faults for {cell.condition.label}, with Faults… above."
        return "" if cell.condition.known_faults else unknown
    steps = []
    armed = acquisition.torque.status.armed
    if rotor := rotor_to_mount(board, cell, profile):
        if board.mounted and armed:
            steps.append("Disarm the torque output.")
            armed = False
        steps.append(f"Mount: {rotor}.")
    if cell.speed_hz is not None and (rotor or not board.latest or board.latest.speed_hz != cell.speed_hz):
        steps.append(f"Set the drive to {cell.speed_text}.")
    if profile.torque.rated_torque_v is None:
        steps.append(load_instruction(cell))
    elif not armed:
        steps.append("Arm the torque output.")
    return " ".join(steps)


def load_instruction(cell: Cell) -> str:
    faults = cell.condition.known_faults
    swing = ""
    if faults and faults.oscillation_percent:
        swing = f", oscillating by {faults.oscillation_percent:g} % at {faults.oscillation_hz:g} Hz"
    return f"Set the load to {cell.load_percent:g} %{swing}."
