"""Routing the segments of documents into lanes for different editors, and merging the edits."""

from segscore.planning.routing.job import RoutingJob
from segscore.planning.routing.job_building import (
    build_job,
    build_multi_file_job,
    route,
    route_documents,
)
from segscore.planning.routing.job_directory import JobFolder, write_folder
from segscore.planning.routing.lane_assignment import RouteOptions, assign_lanes
from segscore.planning.routing.lane_files import LaneFile, check_editable, lane_files
from segscore.planning.routing.merging import (
    MergedFile,
    MergeOptions,
    MergeReport,
    merge,
    merge_documents,
)

__all__ = [
    "JobFolder",
    "LaneFile",
    "MergeOptions",
    "MergeReport",
    "MergedFile",
    "RouteOptions",
    "RoutingJob",
    "assign_lanes",
    "build_job",
    "build_multi_file_job",
    "check_editable",
    "lane_files",
    "merge",
    "merge_documents",
    "route",
    "route_documents",
    "write_folder",
]
