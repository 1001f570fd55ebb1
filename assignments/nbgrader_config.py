"""Makes `nbgrader autograde` and formgrader grade in the sandbox, as `course grade` does.

nbgrader reads this file when it is started in this folder. See docs/isolation.md.
"""

c = get_config()  # noqa: F821

# Classes are named, not imported: if this file raised an error, nbgrader would carry on without
# it and run students' code with your rights.
c.Autograde.exporter_class = "course_tools.grading.engine.nbgrader_plugin.SandboxExporter"
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = ["nbgrader.preprocessors.CheckCellMetadata"]

# Release just what `course release` does. nbgrader_config.json names this step too, so that a
# mistake in this file stops a release.
c.GenerateAssignment.preprocessors.prepend(["course_tools.markers.RefuseLeaks"])
