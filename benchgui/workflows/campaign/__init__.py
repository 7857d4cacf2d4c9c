"""A grid of takes that knows what is done and what is next."""

from benchgui.workflows.campaign.board import Board, CellState, board_of
from benchgui.workflows.campaign.grid import (
    Campaign,
    Cell,
    Condition,
    campaign_presets,
    campaigns_in,
    delete_campaign,
    keep_campaign,
    read_campaign,
)
from benchgui.workflows.campaign.judging import accept, judge_take, why_flagged
from benchgui.workflows.campaign.running import (
    instruction,
    record_cell,
    rotor_to_mount,
    torque_for,
    torque_or_zero,
)

__all__ = [
    "Board",
    "Campaign",
    "Cell",
    "CellState",
    "Condition",
    "accept",
    "board_of",
    "campaign_presets",
    "campaigns_in",
    "delete_campaign",
    "instruction",
    "judge_take",
    "keep_campaign",
    "read_campaign",
    "record_cell",
    "rotor_to_mount",
    "torque_for",
    "torque_or_zero",
    "why_flagged",
]
