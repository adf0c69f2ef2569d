"""The main job, run through Dagster."""

from stillroom.project.base import ProjectBase


class Pipeline(ProjectBase):
    pass
