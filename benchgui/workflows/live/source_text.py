"""The state of a running source, in words."""

import re

from benchgui.domain import Role
from benchgui.domain.messages import count_of, rate_text
from benchgui.instruments.source import UNTRIED_ON_HARDWARE
from benchgui.workflows.acquisition import Acquisition


def stream_text(acquisition: Acquisition) -> str:
    stream, is_instrument = acquisition.stream, acquisition.profile.source.is_instrument
    # Add spaces after the commas of an instrument's identity, so that the text can wrap.
    name = re.sub(r",\s*", ", ", re.sub(r", serial \w+", "", stream.provenance.source))
    if is_instrument and not acquisition.status().acquired_count:
        return f"Connected to {name}."
    channels = f"{count_of(len(stream.inputs), 'channel')} at {rate_text(stream.rate_hz)}"
    if is_instrument:
        return f"{name}: {channels}"
    return f"{channels}, simulated" if stream.provenance.simulated else channels


def has_roles(acquisition: Acquisition) -> bool:
    """Whether there is a channel to diagnose."""
    calibration = acquisition.calibration
    return calibration.has_current or any(probe.role is Role.VIBRATION for probe in calibration.probes)


def source_cautions(acquisition: Acquisition) -> list[str]:
    """Return the warnings about this source, without those that apply to every source of its kind."""
    stream, profile = acquisition.stream, acquisition.profile
    always = stream.cautions if profile.simulation else (UNTRIED_ON_HARDWARE,)
    cautions = [caution for caution in stream.cautions if caution not in always]
    for row, setup in enumerate(profile.probes):
        raw = stream.inputs[row]
        if profile.input_of(setup, stream, row) != raw and raw.factor != abs(setup.factor):
            cautions.append(
                f"{raw.name} is set to ×{raw.factor:g} on the instrument; the profile's factor of "
                f"{setup.factor:g} is used in its place."
            )
    if not has_roles(acquisition):
        cautions.insert(
            0, "No channel is a current or a vibration. Give the channels their roles under Set up."
        )
    if overflows := acquisition.status().overflows:
        cautions.insert(0, f"The device has lost samples {count_of(overflows, 'time')}. Try a lower rate.")
    return cautions
