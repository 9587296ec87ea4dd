import httpx
import pytest

from helpers import serving


@pytest.fixture(scope="session")
def address():
    with serving() as (address, _):
        yield address


@pytest.fixture(scope="session")
def client(address):
    with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
        yield client
