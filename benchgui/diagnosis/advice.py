"""What more channels, nameplate keys or a baseline would allow."""

from benchgui.domain import CURRENTS, VOLTAGES, Motor, Role

_WHAT_KEYS_ADD = {
    ("rated_speed_rpm",): "the slip from the load, where no line shows it",
    ("rated_power_kw", "rated_voltage_v"): "the load and the slip from the power",
    ("rotor_bars",): "a count of broken bars, and the speed from the slot harmonics",
    ("bearing",): "a verdict on the bearings",
}
_IN_WORDS = {
    "rated_speed_rpm": "rated speed",
    "rated_power_kw": "rated power",
    "rated_voltage_v": "rated voltage",
    "rotor_bars": "number of rotor bars",
    "bearing": "bearing geometry",
}


def would_add(roles: tuple[Role, ...], motor: Motor, has_baseline: bool) -> tuple[str, ...]:
    currents, voltages = (sum(role in roles for role in kind) for kind in (CURRENTS, VOLTAGES))
    lines = []
    if currents == 1:
        lines.append("A second current would show the stator's unbalance.")
    elif currents == 2:
        lines.append("A third current would check the current probes against each other.")
    if voltages == 0:
        lines.append(
            "Voltages would tell the rotor from load and flicker at any slip, and give power and torque."
        )
    if voltages < 2:
        lines.append("Two voltages would tell the supply's unbalance from the winding's.")
    if not motor.pole_pairs:
        lines.append("The nameplate's poles would give the speed, the torque and a verdict on the air gap.")
    if voltages == 0 and motor.rated_current_a is None:
        lines.append("The nameplate's rated current (rated_current_a) would give the load from the current.")
    for keys, gain in _WHAT_KEYS_ADD.items():
        if missing := [f"{_IN_WORDS[key]} ({key})" for key in keys if getattr(motor, key) is None]:
            lines.append(f"The nameplate's {' and '.join(missing)} would give {gain}.")
    if not has_baseline:
        lines.append(
            "A healthy baseline of this motor at this load would show smaller faults of air gap and stator."
        )
    return tuple(lines)
