"""The cage's asymmetry, from the rotor's equation along its own flux, which holds neither speed nor load.

For an even cage, y = i_d − ψ/L_M − (dψ/dt)/R_R is zero, whatever the load, the supply or the drive does.
An uneven cage adds a·i_q·cos(2γ + φ), where γ = ∫R_R·i_q/ψ dt is the slip angle. So the spectrum of y
against γ has one sharp line, however the slip changes, and its height a is near (broken bars)/(all bars).
"""

import math
from dataclasses import dataclass

import numpy as np

from benchgui.domain import FloatArray
from benchgui.signals.flux import Flux
from benchgui.signals.lines import Lines
from benchgui.signals.modulation import ModulationTransform
from benchgui.signals.series import ComplexArray, middle, slopes

# How far off the circuit's figures may be, as standard deviations.
_STATOR_SHARE = 0.5
_LEAKAGE_PU = 0.05
_PROBE_ANGLE_RAD = 0.1
_MAGNETISING_SHARE = 0.4  # Saturation makes the slope of the magnetising curve differ from its ratio.
_ROTOR_SHARE = 0.2
_MODEL_ERROR = 0.15  # Of those errors' effect: what stays uncertain after the fit.
_MIN_QUADRATURE_SHARE = 0.03  # Of the current, so that γ keeps turning at no load.
_FIT_ROUNDS = 8
_SETTLED = 0.01  # Of a standard deviation.
# Not L_M and R_R: under vector control the cage's line is all in the flux, and they would absorb it.
_FITTED = 3


@dataclass(frozen=True, eq=False)
class Cage:
    lines: Lines
    """The asymmetry a, against the mean frequency over the record: an uneven cage's line is at 2sf."""
    leakage: FloatArray
    """At each of those frequencies, what the errors of the circuit's figures may have left in it."""
    residual_a: FloatArray
    """y over time."""

    @classmethod
    def of(cls, flux: Flux, rotor_ohm: float, transform: ModulationTransform) -> "Cage":
        rows = _residual_and_its_errors(flux, rotor_ohm)
        turning = _slip_speed(flux, rows[0], transform)
        even = _against_angle(np.vstack([rows, np.abs(flux.quadrature_a)]), turning)
        scale_a = max(even[-1] @ transform.weights, _MIN_QUADRATURE_SHARE * flux.phasors.current_a)
        spectra = transform(even[:-1]) * (1 / scale_a)
        errors, covariance = np.zeros(len(rows) - 1), np.eye(len(rows) - 1)
        fitted = slice(_FITTED)
        errors[fitted], covariance[fitted, fitted] = _fit_errors(spectra[0], spectra[1:][fitted], transform)
        covariance += _MODEL_ERROR**2 * np.eye(len(errors))
        asymmetry = spectra[0] - errors @ spectra[1:]
        # Only what is in phase with a line can have made it.
        effects = (spectra[1:] * np.sign(asymmetry).conj()).real
        leakage = np.sqrt(np.sum(effects * (covariance @ effects), axis=0))
        return cls(transform.lines(asymmetry), leakage, rows[0] - errors @ rows[1:])


def _residual_and_its_errors(flux: Flux, rotor_ohm: float) -> FloatArray:
    """y, and then what an error of one standard deviation in each figure of the circuit adds to it."""
    size_wb, rating = flux.size_wb, flux.rating
    per_magnetising = flux.direct_a.mean() / size_wb.mean()
    per_rotor = flux.phasors.rate_hz / rotor_ohm

    def of_flux_error(error_wb: ComplexArray) -> FloatArray:
        error_wb = error_wb * flux.axis
        turned_a = flux.quadrature_a * error_wb.imag / size_wb
        return turned_a - per_magnetising * error_wb.real - per_rotor * slopes(error_wb.real)

    # Only on the mains does flicker swing the flux; under vector control, the cage itself does.
    rotor_share = math.log(rating.slip_hz.high / rating.slip_hz.low) / (3 if flux.phasors.mains_hz else 4.5)
    magnetising_a, rising_a = per_magnetising * size_wb, per_rotor * slopes(size_wb)
    return np.stack(
        [
            flux.direct_a - magnetising_a - rising_a,
            of_flux_error(_STATOR_SHARE * rating.stator_pu * flux.base_ohm * flux.current_integral),
            of_flux_error(_LEAKAGE_PU * flux.base_ohm / (math.tau * rating.rated_hz) * flux.current),
            _PROBE_ANGLE_RAD * flux.quadrature_a,
            _MAGNETISING_SHARE * magnetising_a,
            max(_ROTOR_SHARE, rotor_share) * rising_a,
        ]
    )


def _slip_speed(flux: Flux, residual_a: FloatArray, transform: ModulationTransform) -> FloatArray:
    """dγ/dt, up to a factor. An error of the losses bends γ as the load changes, so a few are tried."""
    least_a = _MIN_QUADRATURE_SHARE * flux.phasors.current_a
    quadrature_a = flux.quadrature_a

    def speed(offset_a: float) -> FloatArray:
        return np.maximum(np.abs(quadrature_a + offset_a), least_a) / flux.size_wb

    def sharpness(turning: FloatArray) -> float:
        lines = transform.lines(transform(_against_angle(residual_a[None], turning)[0], 3))
        return lines.highest(3 * lines.bin_hz, lines.top_hz / 2).amplitude

    if quadrature_a.std() < 0.05 * abs(quadrature_a.mean()):
        return speed(0.0)
    return max((speed(share * flux.quadrature_error_a) for share in (0, -0.5, 0.5, -1, 1)), key=sharpness)


def _against_angle(rows: FloatArray, turning: FloatArray) -> FloatArray:
    """Each row's means over even steps of the angle that turns at this speed."""
    angle = np.cumsum(turning)
    step = angle[-1] / len(angle)
    edges = step * np.arange(len(angle) + 1)
    within = np.searchsorted(angle, edges).clip(max=len(angle) - 1)
    sums = np.cumsum(rows * turning, axis=1).take(within, axis=1)
    sums -= rows.take(within, axis=1) * (angle[within] - edges)
    return (sums[:, 1:] - sums[:, :-1]) * (1 / step)


def _fit_errors(
    residual: ComplexArray, effects: ComplexArray, transform: ModulationTransform
) -> tuple[FloatArray, FloatArray]:
    """The circuit's errors, in standard deviations, and their covariance.

    They are learnt only where a swing of load or supply shows them above the noise. Each frequency is
    weighted by what is left unexplained there, and the strongest line is left out, so that the rotor's
    own is not explained away.
    """
    stride = round(transform.bin_hz / transform.step_hz)
    residual, effects = residual[stride // 2 :: stride], effects[:, stride // 2 :: stride]
    noise = max(middle(np.abs(residual)), 1e-5)
    shown = np.linalg.norm(effects[:, : len(residual) // 2], axis=0) > 3 * noise
    if len(shown) > 3:
        top = 2 + int(np.abs(residual[2 : len(shown)]).argmax())
        shown[top - 2 : top + 3] = False
    telling = np.flatnonzero(shown)
    residual, effects = residual[telling], effects[:, telling]
    floor = (2 * noise) ** 2 + (0.1 * np.linalg.norm(effects, axis=0)) ** 2
    errors, covariance = np.zeros(len(effects)), np.eye(len(effects))
    for _ in range(_FIT_ROUNDS if len(telling) else 0):
        weighted = effects.conj() / (floor + 2 * np.abs(residual - errors @ effects) ** 2)
        covariance = np.linalg.inv(np.eye(len(effects)) + (weighted @ effects.T).real)
        errors, before = covariance @ (weighted @ residual).real, errors
        if math.dist(errors, before) < _SETTLED:
            break
    return errors, covariance
