"""Running a whole campaign, with a pause wherever the operator must act."""

from collections import Counter

from msgspec.structs import replace

from benchgui.domain import Description, DeviceError, InputError, ProjectError
from benchgui.domain.messages import count_of, duration_text, first_few, sentence
from benchgui.instruments import TorqueSettings, TorqueState
from benchgui.project import Project
from benchgui.workflows.acquisition import Acquisition
from benchgui.workflows.acquisition.opening import OperatorRequest
from benchgui.workflows.campaign import Campaign, Cell, board_of, judge_take, keep_campaign, torque_for
from benchgui.workflows.campaign.running import load_instruction, set_up_cell, start_cell_take
from benchgui.workflows.unattended.alarms import AlarmSettings
from benchgui.workflows.unattended.loading import MAX_TRIM_PERCENT, Settling, trimmed
from benchgui.workflows.unattended.saving import has_room, size_text, spare_bytes, take_bytes
from benchgui.workflows.unattended.sequencer import Sequencer

_TRIES_A_CELL = 2
_MAX_FAILED_CELLS_IN_A_ROW = 3
_MAX_TRIMS = 4
_MAX_SETTLING_S = 60.0
_BLIND_SETTLING_S = 5.0
_FIRST_GUESS_OVERHEAD_S = 2.0


class _Interrupted(Exception):
    """The bench is no longer as the cell needs it."""


class CampaignRun(Sequencer):
    """Reads its progress from the project's sessions, so a new run continues where the last one ended."""

    def __init__(
        self,
        acquisition: Acquisition,
        project: Project,
        campaign: Campaign,
        common: Description | None = None,
        alarms: AlarmSettings | None = None,
        *,
        mounted: str | None = None,
        ready: bool = False,
        arm: bool = False,
    ) -> None:
        """`mounted` is the rotor that the operator says is mounted. Without it, the run first asks for one.

        `ready` says that the first cell's speed and load are set too. `arm` is the operator's permission to
        arm the torque output once, at the start.
        """
        super().__init__(acquisition, project, common or Description(), alarms or AlarmSettings())
        self.board = board_of(campaign, project.sessions())
        self.paused = False
        """Set it to pause after the current take. The load stays on."""
        self.failed: list[Cell] = []
        """The cells whose takes were flagged twice."""
        profile = acquisition.profile
        self._is_real = profile.simulation is None
        self._sets_load = self._is_real and profile.torque.rated_torque_v is not None
        self._mounted, self._may_arm = mounted, arm
        self._set_for: Cell | None = None
        self._settled_with: object = None
        self._trims: dict[tuple[float | None, float], float] = {}
        self._tries: Counter[Cell] = Counter()
        self._failed_in_a_row = 0
        self._working_s = 0.0
        self._refuse_impossible(campaign)
        if ready and self.left:
            self._set_for = self.left[0]

    def _refuse_impossible(self, campaign: Campaign) -> None:
        """Raise now for problems that would otherwise stop the run hours later."""
        rotors = dict.fromkeys(condition.mounted for condition in campaign.conditions)
        if self._mounted is not None and self._mounted not in rotors:
            raise InputError(f"the campaign has no rotor {self._mounted}; it has {', '.join(rotors)}")
        if self._may_arm and not self._sets_load:
            raise InputError(
                "a run can arm only on a real bench whose profile gives the torque's rated_torque_v"
            )
        if not self._acquisition.calibration.has_current:
            raise InputError(
                "no channel is a current; give the probes their roles before starting a campaign"
            )
        for cell in self.board.left:
            if not self._is_real and cell.condition.known_faults is None:
                raise InputError(f"the virtual bench does not know {cell.condition.label}; give it faults")
            try:
                if self._sets_load:
                    torque_for(self._acquisition.profile.torque, cell)
            except InputError as error:
                raise InputError(f"{cell.name}: {error}") from None

    @property
    def left(self) -> list[Cell]:
        """The cells still to record, those of the mounted rotor first."""
        cells = (cell for cell in self.board.left if cell not in self.failed)
        return sorted(cells, key=lambda cell: cell.condition.mounted != self._mounted)

    @property
    def left_s(self) -> float:
        """The estimated time left at the pace so far, without the operator's time."""
        each_s = self.board.campaign.seconds + _FIRST_GUESS_OVERHEAD_S
        return len(self.left) * (self._working_s + each_s) / (self.take_count + 1)

    @property
    def progress(self) -> str:
        done = f"{self.board.done_count} of {len(self.board.takes)} done"
        if not self.left or self._stopping.is_set():
            return done
        left_s = self.left_s if self.left_s < 100 else 60 * round(self.left_s / 60)
        return f"{done}, {duration_text(left_s).removesuffix(' 0 s')} left"

    @property
    def space_forecast(self) -> str:
        stream = self._acquisition.stream
        needed = len(self.left) * take_bytes(stream, self.board.campaign.seconds)
        spare = spare_bytes(self._project, stream)
        return f"It needs {size_text(needed)} of the {size_text(spare)} to spare on the disk."

    def _run_steps(self) -> str:
        acquisition, campaign = self._acquisition, self.board.campaign
        keep_campaign(self._project, campaign)
        acquisition.note(
            "started", f"The campaign {campaign.name} began, with {count_of(len(self.left), 'take')} to do."
        )
        while self.left:
            self._wait_for_bench()
            cell = self.left[0]
            self._ask_for_hands(cell)
            began_s = acquisition.clock()
            try:
                self._bring_to(cell)
                self._record(cell)
            except _Interrupted:
                self._settled_with = None
            self._working_s += acquisition.clock() - began_s
            self.board = board_of(campaign, self._project.sessions())
        if self.failed:
            names = first_few([cell.name for cell in self.failed])
            return f"The campaign has ended with {self.progress}. Flagged twice: {names}."
        self.completed = True
        return f"The campaign is complete: {self.progress}."

    def _wait_for_bench(self) -> None:
        acquisition = self._acquisition
        self._tick()
        while (error := acquisition.status().error) or self.paused:
            self.activity = "Paused" if self.paused else f"Reconnecting: {error}"
            self._tick()
        if not has_room(self._project, acquisition.stream, self.board.campaign.seconds):
            raise ProjectError("the disk is nearly full; make room, and run the campaign again to carry on")
        if acquisition.source_ended:
            raise InputError(f"{acquisition.stream.provenance.source} has ended")

    def _ask_for_hands(self, cell: Cell) -> None:
        """Ask for all manual steps in one request, at zero torque. Arming needs the operator's consent."""
        acquisition, problem = self._acquisition, ""
        torque = acquisition.torque
        while (steps := [*filter(None, [problem]), *self._steps_by_hand(cell)]) or (
            self._sets_load and not torque.status.armed
        ):
            if steps:
                torque.disarm()
            self.activity = "Bringing the torque to zero"
            self._wait_until(lambda: torque.wait_for_zero(0))
            text = " ".join(steps) or "The torque output must be armed."
            request = OperatorRequest(text, self._torque_for(cell) if self._sets_load else None)
            if request.torque:
                acquisition.adjust(replace(acquisition.profile, torque=request.torque))
            if steps or not self._may_arm:
                self._ask(request)
            self._may_arm = False
            self._mounted, self._set_for, self._settled_with = cell.condition.mounted, cell, None
            self._failed_in_a_row = 0
            problem = self._arm(request.torque) if request.torque and not torque.status.armed else ""

    def _steps_by_hand(self, cell: Cell) -> list[str]:
        acquisition, before, steps = self._acquisition, self._set_for, []
        if self._failed_in_a_row >= _MAX_FAILED_CELLS_IN_A_ROW:
            steps.append(f"The last {self._failed_in_a_row} cells were all flagged. Check the bench.")
        if not self._is_real:
            return steps
        if changing_rotor := cell.condition.mounted != self._mounted:
            steps.append(f"Mount: {cell.condition.mounted}.")
        if changing_rotor or acquisition.motor_stopped:
            steps.append("Start the motor.")
        if cell.speed_hz is not None and (changing_rotor or not before or before.speed_hz != cell.speed_hz):
            steps.append(f"Set the drive to {cell.speed_text}.")
        if not self._sets_load and (
            changing_rotor or not before or load_instruction(before) != load_instruction(cell)
        ):
            steps.append(load_instruction(cell))
        return steps

    def _arm(self, torque: TorqueSettings) -> str:
        """Arm the output, or return why not. A load machine must not be armed against a motor at rest."""
        acquisition = self._acquisition
        self.activity, disarm_count = "Arming", acquisition.torque.disarm_count
        if acquisition.stream.continuous and not self._sees_supply():
            return "The motor is not running."
        if acquisition.torque.disarm_count != disarm_count:
            return "Arming was cancelled."
        try:
            acquisition.adjust(replace(acquisition.profile, torque=torque))
            acquisition.arm_torque()
        except (InputError, DeviceError) as error:
            return sentence(error)
        return ""

    def _sees_supply(self) -> bool:
        until_s = self._acquisition.clock() + _BLIND_SETTLING_S
        while self._acquisition.clock() < until_s:
            if (reading := self._tick()) and "supply_hz" in reading.figures:
                return True
        return False

    def _torque_for(self, cell: Cell) -> TorqueSettings:
        trim_percent = self._trims.get((cell.speed_hz, cell.load_percent), 0.0)
        return trimmed(torque_for(self._acquisition.profile.torque, cell), trim_percent)

    def _bring_to(self, cell: Cell) -> None:
        """Set the cell's condition and load, and let the motor settle. A repeat needs no settling."""
        acquisition, place = self._acquisition, (cell.speed_hz, cell.load_percent)
        if self._settled_with == (cell.condition, place, acquisition.profile):
            return
        self.activity = f"Settling for {cell.name}"
        if not self._is_real:
            set_up_cell(acquisition, self.board.campaign, cell)
        for trims_left in reversed(range(_MAX_TRIMS + 1)):
            if self._sets_load:
                self._check_bench()
                acquisition.adjust(replace(acquisition.profile, torque=self._torque_for(cell)))
            error = self._settle(cell).load_error_percent(cell.load_percent)
            # No load is 0 V: trimming it would drive the shaft.
            if not (self._sets_load and cell.load_percent and error and trims_left):
                break
            trim_percent, before = self._trims.get(place, 0.0) + error, self._torque_for(cell)
            if abs(trim_percent) <= MAX_TRIM_PERCENT:
                self._trims[place] = trim_percent
            if self._torque_for(cell) == before:
                acquisition.note(
                    "untrimmed",
                    f"{cell.name}: the load is off by {-error:+.1f} points, and cannot be trimmed.",
                )
                break
            self.activity = f"Trimming the load for {cell.name}"
        self._settled_with = (cell.condition, place, acquisition.profile)

    def _settle(self, cell: Cell) -> Settling:
        """Wait until the power is steady. A recorder gives no samples between takes, so wait a fixed time."""
        acquisition, settling = self._acquisition, Settling(self._motor, cell.condition.known_faults)
        while acquisition.torque.status.state is TorqueState.RAMPING:
            self._tick()
        began, continuous = acquisition.now(), acquisition.stream.continuous
        until_s = acquisition.clock() + (_MAX_SETTLING_S if continuous else _BLIND_SETTLING_S)
        while acquisition.clock() < until_s:
            if not self._is_real:
                self._shorts.reset()
            reading = self._tick()
            self._check_bench()
            if reading and continuous and reading.time > began and settling.add(reading):
                return settling
        if continuous:
            acquisition.note(
                "unsettled", f"{cell.name}: the power had not settled after {_MAX_SETTLING_S:g} s."
            )
        return Settling(self._motor, None)

    def _check_bench(self) -> None:
        acquisition = self._acquisition
        disarmed = self._sets_load and not acquisition.torque.status.armed
        if disarmed or acquisition.motor_stopped or acquisition.status().error or acquisition.source_ended:
            raise _Interrupted

    def _record(self, cell: Cell) -> None:
        """A take that F12, a trip or a lost device cuts short does not count as one of the cell's tries."""
        self._check_bench()
        self.activity = f"Recording {cell.name}"
        try:
            self.take = take = start_cell_take(
                self._acquisition, self._project, self.board, cell, self._common
            )
        except DeviceError:
            raise _Interrupted from None
        try:
            while not take.ended:
                self._check_bench()
                self._tick()
        finally:
            take.stop()
            take.wait()
            session = take.status().session
            flags = judge_take(self._project, session) if session else ()
            self.take_count += 1
        if session is None or session.interruption:
            self._check_bench()
        if session and not flags:
            self._failed_in_a_row = 0
            return
        reasons = " ".join(flag.text for flag in flags) or sentence(take.status().interruption)
        self._acquisition.log.note("flagged", f"{cell.name}: {reasons}", session_id=take.session_id)
        self._tries[cell] += 1
        self._settled_with = None
        if self._tries[cell] == _TRIES_A_CELL:
            self.failed.append(cell)
            self._failed_in_a_row += 1
            self.alarms.note("flagged", f"{cell.name} was flagged twice, and is left open. {reasons}")
