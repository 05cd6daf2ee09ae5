import json

import pytest

from kohodec.errors import KohodecError
from kohodec.extras import require
from kohodec.samples import astronaut


def test_an_installed_module_is_returned():
    assert require("json", extra="all") is json


def test_a_missing_module_gets_one_line_with_the_install_command():
    with pytest.raises(KohodecError) as caught:
        require("no_such_library.part", extra="plot")
    message = str(caught.value)
    assert isinstance(caught.value, ImportError)
    assert message.startswith("no_such_library is not installed")
    assert 'pip install ".[plot]"' in message
    assert "\n" not in message


def test_the_sample_photo_is_a_fresh_rgb_array():
    first = astronaut()
    first[:] = 0
    assert astronaut().shape == (512, 512, 3)
    assert astronaut().any()
