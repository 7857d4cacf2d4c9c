"""The commands `run`, `monitor` and `events`, as functions."""

import queue
from pathlib import Path
from typing import Any

from benchgui.domain import BenchError, Description
from benchgui.domain.table import Table
from benchgui.project import Event, Project
from benchgui.workflows.acquisition import Acquisition
from benchgui.workflows.acquisition.opening import Attendant, SourceLike, opened_bench, profile_of
from benchgui.workflows.campaign import Campaign, board_of, campaign_presets, read_campaign
from benchgui.workflows.opening import PathLike
from benchgui.workflows.unattended.alarms import AlarmSettings
from benchgui.workflows.unattended.campaign_run import CampaignRun
from benchgui.workflows.unattended.sequencer import Sequencer
from benchgui.workflows.unattended.watch import Watch, WatchPlan, space_forecast

_POLL_S = 0.1


def run_campaign(
    project: Project | PathLike,
    campaign: Campaign | PathLike,
    source: SourceLike = "virtual",
    *,
    mounted: str | None = None,
    ready: bool = False,
    arm_torque: bool = False,
    alarms: AlarmSettings | None = None,
    attendant: Attendant | None = None,
    **description: Any,
) -> CampaignRun:
    """Run what is left of a campaign, until it is done or needs hands that the attendant does not lend.

    Parameters
    ----------
    project : an open project, or its path. It is created if need be.
    campaign : a campaign, its YAML file, or the name of a preset such as "FPCA paper".
    source : as for `record`.
    mounted : the rotor that is mounted. By default the latest take's or, before any, the campaign's first.
    ready : whether a speed and a load that are set by hand are already those of the first cell.
    arm_torque : whether the torque output is armed at the start. After that, only the attendant can arm it.
    alarms : limits, and what an alarm does.
    attendant : hears of events and progress, and answers requests such as for another rotor.
    **description : `group`, `operator` and `notes` for every take.

    Returns
    -------
    The finished run, with its `board`, the cells that `failed`, the `alarms.raised`, and the `request` that
    was left unanswered, if any.
    """
    if not isinstance(campaign, Campaign):
        presets = {preset.name.casefold(): preset for preset in campaign_presets()}
        campaign = presets.get(str(campaign).casefold()) or read_campaign(Path(campaign))
    common, attendant = Description(**description), attendant or Attendant()
    with opened_bench(project, profile_of(source, Description()), attendant) as (acquisition, opened):
        mounted = mounted or board_of(campaign, opened.sessions()).mounted or campaign.conditions[0].mounted
        run = CampaignRun(
            acquisition, opened, campaign, common, alarms, mounted=mounted, ready=ready, arm=arm_torque
        )
        rotor = [] if acquisition.profile.simulation else [f"Taken to be mounted: {mounted}."]
        _see_through(run, acquisition, attendant, *rotor, run.space_forecast)
    return run


def monitor(
    project: Project | PathLike,
    source: SourceLike,
    seconds: float,
    every_s: float,
    count: int | None = None,
    *,
    arm_torque: bool = False,
    alarms: AlarmSettings | None = None,
    attendant: Attendant | None = None,
    **description: Any,
) -> Watch:
    """Watch a motor: a take at fixed intervals, with measurements and alarms throughout.

    Parameters
    ----------
    project : an open project, or its path. It is created if need be.
    source : as for `record`.
    seconds, every_s : each take's length, and the time from its start to the next one's.
    count : the number of takes. None goes on to the end of a file, or until stopped.
    arm_torque : whether the profile's torque output is driven throughout.
    alarms : limits, and what an alarm does.
    attendant : hears of events and progress.
    **description : `label`, `load_percent` and the other fields of a `Description`, for every take.

    Returns
    -------
    The finished watch, with its `take_count`, the `alarms.raised`, and the latest `diagnosis`.
    """
    plan = WatchPlan(seconds=seconds, every_s=every_s, count=count, alarms=alarms or AlarmSettings())
    common, attendant = Description(**description), attendant or Attendant()
    with opened_bench(project, profile_of(source, common), attendant) as (acquisition, opened):
        watch = Watch(acquisition, opened, plan, common)
        if arm_torque:
            acquisition.arm_torque()
        _see_through(watch, acquisition, attendant, space_forecast(plan, opened, acquisition.stream))
    return watch


def events(project: Project | PathLike, kind: str | None = None) -> Table[Event]:
    """Give a project's event log, oldest first.

    Parameters
    ----------
    project : an open project, or its path. Another process may be recording into it.
    kind : only events of this kind, such as "alarm" or "marker".

    Returns
    -------
    A table of events. Each one's `to_dict()` has the keys of `benchgui events --json`.
    """
    if isinstance(project, Project):
        return project.events.all(kind=kind)
    with Project.open_to_read(project) as opened:
        return opened.events.all(kind=kind)


def _see_through(sequencer: Sequencer, acquisition: Acquisition, attendant: Attendant, *remarks: str) -> None:
    """Run the sequencer to its end. The attendant runs on this thread, so it cannot delay the bench."""
    news: queue.SimpleQueue[Event] = queue.SimpleQueue()
    acquisition.log.listeners.append(news.put)
    reported_count, finished = 0, False
    sequencer.start()
    try:
        acquisition.start()
        attendant.begin(sequencer.stop, (*acquisition.stream.cautions, *remarks))
        while not finished:
            finished = sequencer.wait(_POLL_S)
            request = None if finished else sequencer.request
            while not news.empty():
                attendant.tell(news.get())
            if sequencer.take_count != reported_count:
                reported_count = sequencer.take_count
                attendant.say(sequencer.progress)
            if request and attendant.answer(request):
                sequencer.proceed(request)
            elif request:
                sequencer.stop()
                sequencer.wait()
    finally:
        sequencer.stop()
        sequencer.wait()
    if sequencer.error:
        raise BenchError(sequencer.error)
