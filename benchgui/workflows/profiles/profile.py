"""A bench profile, and the calibration that it gives a source's raw samples."""

from msgspec import Struct
from msgspec.structs import replace

from benchgui.domain import Calibration, Correction, InputError, Motor, Probe
from benchgui.domain.roles import refuse_repeated
from benchgui.instruments import SourceSettings, Stream, TorqueSettings, VirtualSettings
from benchgui.workflows.profiles.probes import ProbeSetup, refuse_repeated_names

RATE_RANGE_HZ = (100.0, 20e6)


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str = ""
    source: SourceSettings = VirtualSettings()
    rate_hz: float = 8000.0
    """The rate to request from a DAQ, a sound card or the virtual bench.

    Files and recorders set their own.
    """
    probes: tuple[ProbeSetup, ...] = ()
    """One for each input, in order. If empty, the source's own roles are used."""
    corrections: tuple[Correction, ...] = ()
    motor: Motor = Motor()
    torque: TorqueSettings = TorqueSettings()

    def __post_init__(self) -> None:
        lowest_hz, highest_hz = RATE_RANGE_HZ
        if not lowest_hz <= self.rate_hz <= highest_hz:
            raise InputError(
                f"the sample rate must be from {lowest_hz:g} to {highest_hz:,.0f} Hz, not {self.rate_hz:g}"
            )
        refuse_repeated(probe.role for probe in self.probes)
        refuse_repeated_names(probe.name for probe in self.probes)

    @property
    def daq_server(self) -> str:
        """The DAQ's server, which the torque output uses too. Empty means this computer."""
        return self.source.daq_server

    @property
    def simulation(self) -> VirtualSettings | None:
        """The state of the simulated motor; None if the source is not the virtual bench."""
        return self.source if isinstance(self.source, VirtualSettings) else None

    def probes_for(self, stream: Stream) -> tuple[ProbeSetup, ...]:
        """Return one set-up for each of the stream's inputs."""
        if self.probes and len(self.probes) != len(stream.inputs):
            raise InputError(
                f"{len(self.probes)} probes are set up, but {stream.provenance.source} gives "
                f"{len(stream.inputs)} channels"
            )
        return self.probes or tuple(ProbeSetup(raw.role) for raw in stream.inputs)

    def input_of(self, setup: ProbeSetup, stream: Stream, row: int) -> Probe:
        """Return the input, without the instrument's probe ratio if `setup` has a factor.

        Both describe the same probe, so applying both would scale it twice.
        """
        overruled = self.source.is_instrument and abs(setup.factor) != 1
        return replace(stream.inputs[row], factor=1.0) if overruled else stream.inputs[row]

    def calibration(self, stream: Stream) -> Calibration:
        setups = enumerate(self.probes_for(stream))
        probes = [setup.fitted_to(self.input_of(setup, stream, row)) for row, setup in setups]
        if any(setup.name for setup in self.probes):
            refuse_repeated_names(probe.name for probe in probes)
        return Calibration(tuple(probes), self.corrections)

    def needs_reopening_for(self, other: "Profile") -> bool:
        """Whether a running source must be closed to go from this profile to `other`."""
        simulates_another_motor = self.simulation is not None and self.motor != other.motor
        return (
            self.rate_hz != other.rate_hz
            or simulates_another_motor
            or not self.source.can_change_to(other.source)
        )
