"""The report as one HTML file that needs no other."""

import json
from importlib.resources import files
from string import Template
from typing import Any


def render(figures: dict[str, Any], scenes: list[dict[str, Any]]) -> str:
    def part(name: str) -> str:
        return files("kohodec.compare").joinpath(name).read_text("utf-8")

    # With no "<" left, no file name can close the script element that holds the data.
    data = json.dumps({"figures": figures, "scenes": scenes}).replace("<", "\\u003c")
    template = Template(part("page.html"))
    return template.substitute(style=part("page.css"), script=part("page.js"), data=data)
