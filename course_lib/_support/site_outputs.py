"""Names that figures and questions share with the site's build, which need not load matplotlib."""

# Environment variables that the build sets in a chapter's kernel.
BUILDING_SITE = "COURSE_BUILDING_SITE"
DRAWN_FIGURES = "COURSE_DRAWN_FIGURES"  # a folder, with a file named after each known fingerprint

# Types of output. The first two are made only for the build.
FIGURE_TYPE = "application/vnd.course.figure+json"
QUESTIONS_TYPE = "application/vnd.course.questions+json"
WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"

STAND_IN = "course-stand-in"  # the CSS class of the picture that replaces a dead widget
