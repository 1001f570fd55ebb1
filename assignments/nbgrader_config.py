"""Makes `nbgrader autograde` and formgrader grade in the sandbox, as `course grade` does.

nbgrader reads this file when it is started in this folder. See docs/isolation.md.
"""

c = get_config()  # noqa: F821

# nbgrader carries on without this file if it raises an error. So nbgrader_config.json repeats the
# settings below, which keep students' code in the sandbox and solutions out of a release.
c.Autograde.exporter_class = "course_tools.grading.engine.nbgrader_plugin.SandboxExporter"
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = ["nbgrader.preprocessors.CheckCellMetadata"]

# Release just what `course release` does.
c.GenerateAssignment.preprocessors.prepend(["course_tools.markers.RefuseLeaks"])
