import pytest

from tests.support.app import App, Person
from tests.support.chromium import chromium


@pytest.fixture(scope="package")
def browser():
    """Not kept for the session: Playwright's event loop would get in the way of async tests."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def person(world, browser):
    """Makes someone with the app open. It starts on first use, with the world's settings."""
    apps, people = [], []

    def arrive(language="en", path="/", shared=False, app=None, **options):
        if not (app or apps):
            apps.append(App(world, shared, forked=True))
        people.append(Person(browser, app or apps[0], language, **options))
        return people[-1].visit(path)

    yield arrive
    for someone in people:
        someone.context.close()
    for someone in people:
        assert "page broke" not in someone.app.log.read_text()
        assert "Traceback" not in someone.app.log.read_text()
        elsewhere = [
            u for u in someone.requested if not u.startswith(("http://127.0.0.1", "blob:"))
        ]
        assert elsewhere == []
