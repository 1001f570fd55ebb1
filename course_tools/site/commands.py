"""`course build` and `course serve`."""

import contextlib
from typing import Annotated

import typer

from course_tools.layout import Course
from course_tools.site.build import build_site
from course_tools.site.serve import site_server

Data = Annotated[
    str | None,
    typer.Option(metavar="NAME_OR_PATH", help="Run on cifar10, fashion-mnist or your own images."),
]


def build(
    data: Data = None,
    pdf: Annotated[bool, typer.Option("--pdf", help="Also print the book to a PDF.")] = False,
) -> None:
    """Build the site and the student kit. Only notebooks whose inputs changed are run."""
    course = Course.here()
    if pdf:
        from course_tools.site.pdf import print_book, require_printing

        require_printing()  # before the wait for the build
    build_site(course, data)
    if pdf:
        print("Printing the book...", flush=True)
        print(f"The PDF is {print_book(course, data)}")
    print(f"The site is ready. Open {(course.site / 'index.html').as_uri()} or run `course serve`.")


def serve(
    data: Data = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
) -> None:
    """Build what is out of date, then serve the site on this computer."""
    course = Course.here()
    with site_server(course.site, port) as server, contextlib.suppress(KeyboardInterrupt):
        build_site(course, data)
        print(f"Serving http://127.0.0.1:{server.server_port}/ (Ctrl+C stops it)", flush=True)
        server.serve_forever()
