"""The limits between fine and faulty, with their sources. docs/diagnosis.md explains the method.

LIAS, ITSC and "nine-class" are the public recordings credited there. "Judgement" marks a limit that no
recording or standard settles. The margins that tell one cause of a line from another stand beside their use.
"""

# --- Any line ---

LEAST_SNR = 4.0
"""A line counts from 12 dB above the median noise, which Gaussian noise passes in one bin of 65,000."""
LEAST_SNR_OF_A_SEARCH = 5.6
"""15 dB, where hundreds of bins are searched and the noise is itself only estimated."""
FAINTEST_SPEED_LINE = 10 ** (-72 / 20)
"""Re the fundamental. Fainter lines are as likely to be a converter's spurs (judgement)."""
ALIASES = (3, 10 ** (-30 / 20))
"""So many lines this strong, between the supply's low harmonics, are aliases. ITSC's reach -20 dB."""

# --- Rotor. Its asymmetry is the ripple at 2sf that a load cannot cause, over the active current. ---

BROKEN_BAR = 0.0085
"""Midway, in decibels, between LIAS's healthy rotor (up to 0.005) and its one broken bar (from 0.014)."""
FAINTEST_BROKEN_BAR = 0.014
"""The least that one broken bar reads on LIAS. In theory it reads 1 / (rotor bars)."""
SHARE_OF_ONE_BAR = 0.5
"""A rotor with so many bars that half of one reads less than `BROKEN_BAR` is judged by that instead."""
NOISE_MARGIN = 1.5
"""Times the median noise. A line must be this far from `BROKEN_BAR`, either way, to decide (judgement)."""
SHORTEST_CLEARING_S = 1.5
"""Without voltages. In the one-second Vrangas records, broken rotors read no higher than the sound one."""
RATED_SLIPS = (0.007, 0.09)
"""What general-purpose motors have, from the largest to the smallest."""
BAR_SEVERITY = (0.03, 0.06)
"""Moderate and severe. LIAS reads up to 0.024 with one bar and 0.035 to 0.052 with two."""
BAR_COUNT_RANGE = (0.85, 1.7)
"""The true count over the estimate: near 1 in simulation, up to 2 on LIAS."""
WANTED_PERIODS = 5.0
"""Of 2sf, as advised: LIAS at light load has 5.1."""
LEAST_PERIODS = 3.5
"""Hann's main lobe is two periods wide each way; the rest allows for a slip that is only estimated."""
LEAST_LOAD = 0.05
"""Of rated torque. Below it the cage carries too little current to show a break (judgement)."""
MOST_NO_LOAD_CURRENT = (0.82, 1.8)
"""Of the rated current, and of the typical no-load one: what an idling motor may draw (judgement)."""
HIGHEST_SLIP = 0.12
"""Searched when nothing tells the slip. General-purpose motors stay under it at rated load."""
UNSEEN_FLICKER = 0.005
"""The voltage modulation allowed for when no voltage is recorded: several times the visible limit."""
SLOWEST_WITHOUT_VOLTAGE_HZ = 0.35
"""Slower swings of the current may be the motor following the wander of the mains (judgement)."""
WANDER_BELOW_HZ = 0.9
"""Slower ripples of the current's phase alone may be the supply's (judgement, from simulated wander)."""
FAINT_WANDER = (2.5, 0.016)
"""So may those below this many hertz and radians: the nine-class set has up to 0.012 rad near 1.9 Hz."""

# --- Load. Depth is the amplitude of the torque-producing current's ripple, over the active current. ---

OSCILLATION = 0.003
"""Six times the highest peak of LIAS's steady load. A large flywheel leaves this of a 2 % swing."""
FAINT_OSCILLATION = 0.0015
"""A steady line from here up raises no alarm, but the load is not called fine (judgement)."""
OSCILLATION_FROM_CURRENTS = 0.009
"""Higher, because flicker cannot be taken out (judgement)."""
OSCILLATION_WHEN_IDLE = 0.009
"""An idling rotor is hardly damped, and rings by up to 0.005 in simulation with no swing of the load."""
IDLE_TORQUE = (0.25, 0.15)
"""Shares of the current, and of rated torque. Under either, the motor counts as idling (judgement)."""
TORQUE_ONCE_A_TURN = 0.06
"""Of the whole current. Every coupling pulses once a turn: LIAS's ripple there reaches 0.03."""
OSCILLATION_SEVERITY = (0.05, 0.15)
"""Moderate and severe (judgement)."""
LEAST_ACTIVE_SHARE = 0.4
"""Of the current. An idling motor's ripple is taken over this, since its torque is near zero."""

# --- Air gap. The f ± fr lines are re the reactive current, which they modulate whatever the load. ---

ECCENTRIC_DB = -29.0
"""LIAS reaches -35 dB with no such fault."""
CENTRED_DB = -45.0
"""Between this and `ECCENTRIC_DB`, only a baseline can decide (judgement)."""
ECCENTRICITY_SEVERITY_DB = (-26.0, -20.0)
"""Moderate and severe (judgement)."""
SHAFT_LINE_RISE_DB = 10.0
"""Over the baseline. The misaligned classes of the nine-class set rise by 5 to 6 dB."""
SLOT_LINE_RISE_DB = 6.0
"""Over the baseline: twice the amplitude (judgement)."""
FAINTEST_SLOT_LINE_DB = -65.0
"""Fainter ones double from one record to the next with no fault (judgement, from simulation)."""
SLOT_NEIGHBOURS_DB = (-6.0, -55.0)
"""Re the slot harmonic, and re the fundamental. LIAS's healthy rotor stays 15 dB under either."""

# --- Bearings. Levels are re the fundamental. ---

BEARING_DB = -65.0
"""Both lines of a pair must pass it (judgement)."""
BEARING_RISE_DB = 6.0
"""A pair that the baseline has too must have doubled (judgement)."""
BEARING_SEVERITY_DB = (-52.0, -42.0)
"""Moderate and severe (judgement)."""

# --- Stator. Unbalance is the negative-sequence current over the positive. ---

STATOR_NET = (0.02, 0.03)
"""Shares of the whole and of the reactive current, summed. LIAS, net of its supply, reaches 0.6 of it."""
STATOR_CHANGE = 0.025
"""Within a record or from a baseline. ITSC's least short changes it by 0.08."""
STATOR_SEVERITY = (0.12, 0.22)
"""Moderate and severe: ITSC with about 15 % and 30 % of a phase shorted."""
UNSEEN_GAIN_ERROR = 0.25
"""Between two like probes. The wiring check names larger ones; a third probe shows smaller ones."""
USUAL_UNBALANCE = 0.012
"""Of the voltage: what an ordinary supply stays under (judgement)."""
UNSEEN_UNBALANCE = 0.02
"""How far the supply's unbalance may have moved since the baseline when no voltage is recorded."""

# --- Supply ---

SUPPLY_UNBALANCE_PERCENT = 3.0
"""The limit commonly quoted from ANSI C84.1 for a supply."""
SUPPLY_THD_PERCENT = 10.0
"""Over orders 2 to 25 (judgement). LIAS's mains have under 3 %."""
SUPPLY_FLICKER_PERCENT = 3.0
"""The amplitude of the voltage's modulation (judgement)."""
DERATE_ABOVE_UNBALANCE_PERCENT = 1.0
"""The point commonly quoted from NEMA MG 1."""

# --- Baseline ---

LIKE_CURRENT = 0.15
"""A baseline whose current differs by more than this share is at another load (judgement)."""
LIKE_LOAD_PERCENT = 10.0
"""Points of stated load between a session and its baseline (judgement)."""
